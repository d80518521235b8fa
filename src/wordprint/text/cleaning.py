"""The steps that a recipe can apply to texts before features are taken from them."""

import unicodedata
from collections.abc import Callable
from difflib import get_close_matches

import pyarrow as pa

from wordprint.errors import SettingError
from wordprint.runtime import threads
from wordprint.text import buffers, typography

Step = Callable[[pa.Array], pa.Array]


def each(function: Callable[[str], str]) -> Step:
    """A step from a function of one text."""
    return lambda texts: buffers.from_strings([function(text) for text in texts.to_pylist()])


STEPS: dict[str, Step] = {
    "typography": typography.even_all,
    "lower": each(str.lower),
}


def step(name: str) -> Step:
    if name not in STEPS:
        near = get_close_matches(name, STEPS, 1)
        hint = f"Did you mean {near[0]}?" if near else f"The steps are {', '.join(STEPS)}."
        raise SettingError(f"no cleaning step is called {name}. {hint}")
    return STEPS[name]


def normalize(texts: pa.Array) -> pa.Array:
    """NFC, so that canonically equal texts are equal. Texts that are already normal come back as they are."""
    _, data = buffers.buffers(texts)
    # Only a character beyond ASCII, with the one before it, can be out of normal form.
    suspect = data >= 0x80
    suspect[:-1] |= suspect[1:]
    if unicodedata.is_normalized("NFC", data[suspect].tobytes().decode()):
        return texts
    return each(lambda text: unicodedata.normalize("NFC", text))(texts)


def clean(texts: pa.Array, steps: tuple[str, ...]) -> pa.Array:
    """Normalise, which is never optional, then apply the steps in order."""
    texts = normalize(texts)
    for name in steps:
        texts = step(name)(texts)
    return texts


def clean_all(texts: pa.ChunkedArray, steps: tuple[str, ...]) -> pa.ChunkedArray:
    return buffers.stored(threads.stream(lambda chunk: clean(chunk, steps), buffers.chunks(texts)))
