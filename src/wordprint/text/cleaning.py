"""The steps that a recipe can apply to texts before features are taken from them."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from wordprint.errors import SettingError
from wordprint.runtime import threads
from wordprint.runtime.kernels import kernel
from wordprint.text import buffers, tokens, typography
from wordprint.text.ngram_items import is_ascii

CleaningStep = Callable[[pa.Array], pa.Array]

NEW_MESSAGE: tuple[str, ...] = ("mail",)
WHOLE_MESSAGE: tuple[str, ...] = ("mail:whole",)
_SKIPPED_BYTES = 255  # Plain ASCII is passed over this much at a time, which with one byte more fills whole vectors.


def each(function: Callable[[str], str]) -> CleaningStep:
    """Make a step from a function of one text."""
    return lambda texts: buffers.from_strings([function(text) for text in texts.to_pylist()])


def _mail(part: str) -> CleaningStep:
    from wordprint.text.mail import messages  # Its patterns take a while to compile.

    if part not in ("", "whole"):
        raise SettingError(f"mail:{part} is no cleaning step. Write mail for the new message, or mail:whole for all.")
    return each(messages.whole_message if part else messages.new_message)


def mail_step(readers: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """The mail step that keeps all that any of these lists of steps keeps. Nothing if one of them starts otherwise."""
    first = {steps[:1] for steps in readers}
    return max(first) if first and first <= {NEW_MESSAGE, WHOLE_MESSAGE} else ()


@dataclass(frozen=True)
class _Kind:
    """A step is written `name` or `name:argument`."""

    set_up: Callable[[str], CleaningStep]
    default: str | None = None
    """The argument if none is written. None for a step that takes none."""
    optional: bool = False
    """Whether it needs the english extra, and so cannot be set up just to check a recipe."""


STEPS = {
    "typography": _Kind(lambda _: typography.even_all),
    "lower": _Kind(lambda _: each(str.lower)),
    "html": _Kind(lambda _: each(tokens.without_markup())),
    "mail": _Kind(_mail, ""),
    "alphanumeric": _Kind(lambda _: each(tokens.alphanumeric())),
    "spelling": _Kind(lambda _: each(tokens.spelling()), optional=True),
    "treebank": _Kind(lambda _: each(tokens.treebank()), optional=True),
    "regex": _Kind(lambda pattern: each(tokens.matches(pattern)), r"\w+"),
    "snowball": _Kind(lambda language: each(tokens.stems(language)), "english"),
    "porter": _Kind(lambda _: each(tokens.stems("porter"))),
    "lemmas": _Kind(lambda language: each(tokens.lemmas(language)), "en", optional=True),
    "stop-words": _Kind(lambda words: each(tokens.without_stop_words(words)), ""),
}


def _parse(written: str) -> tuple[_Kind, str]:
    name, colon, argument = written.partition(":")
    if name not in STEPS:
        near = get_close_matches(name, STEPS, 1)
        hint = f"Did you mean {near[0]}?" if near else f"The steps are {', '.join(STEPS)}."
        raise SettingError(f"no cleaning step is called {name}. {hint}")
    if colon and STEPS[name].default is None:
        raise SettingError(f"the cleaning step {name} takes nothing after a colon.")
    return STEPS[name], argument or STEPS[name].default or ""


def check(written: str) -> None:
    """Refuse a step that is wrongly written."""
    kind, argument = _parse(written)
    if not kind.optional:
        kind.set_up(argument)


def check_for_training(steps: tuple[str, ...]) -> None:
    """Refuse a name where stop words belong. A saved model with such a step still runs it, as a list of words."""
    for written in steps:
        name, _, listed = written.partition(":")
        if name == "stop-words" and (word := _name_of_a_list(listed)):
            raise SettingError(
                f"{written} would remove the word {word!r} itself: what follows the colon is the stop words, not the "
                "name of a language or a file. List them, as in stop-words:der,die,das, or write stop-words alone for "
                f"English. To remove just what you wrote, end it with a comma, as in '{written},'."
            )


def _name_of_a_list(listed: str) -> str | None:
    """A word that stands alone, as `de` or `words.txt` would, or a language among several words."""
    import Stemmer

    words = [] if listed.rstrip().endswith(",") else listed.lower().replace(",", " ").split()
    languages = set(Stemmer.algorithms()) - {"porter"}
    return next((word for word in words if len(words) == 1 or word in languages), None)


def step(written: str) -> CleaningStep:
    kind, argument = _parse(written)
    return kind.set_up(argument)


@kernel
def _beyond_ascii(data: np.ndarray, out: np.ndarray) -> int:
    """Copy the characters beyond ASCII, each with the one before it, and return how many bytes they take.

    No others can be out of normal form.
    """
    written = np.uint64(0)
    for start in range(0, len(data), _SKIPPED_BYTES):
        if not is_ascii(data[start : start + _SKIPPED_BYTES + 1]):
            for at in range(start, min(start + _SKIPPED_BYTES, len(data))):
                out[written] = byte = data[np.uint64(at)]
                written += np.uint64((byte | data[np.uint64(min(at + 1, len(data) - 1))]) >> 7)
    return np.int64(written)  # type: ignore[return-value]


def normalize(texts: pa.Array) -> pa.Array:
    """NFC, so that canonically equal texts are equal. Texts that are already normal come back as they are."""
    _, data = buffers.buffers(texts)
    suspect = np.empty(len(data), np.uint8)
    if unicodedata.is_normalized("NFC", str(suspect[: _beyond_ascii(data, suspect)].data, "utf-8")):
        return texts
    return each(lambda text: unicodedata.normalize("NFC", text))(texts)


def clean(texts: pa.Array, steps: tuple[str, ...]) -> pa.Array:
    """Normalise, which is never optional, then apply the steps in order."""
    texts = normalize(texts)
    for name in steps:
        texts = step(name)(texts)
    return texts


def clean_all(texts: pa.ChunkedArray, steps: tuple[str, ...]) -> pa.ChunkedArray:
    """The texts that features are fitted to."""
    check_for_training(steps)
    cleaned = threads.stream(lambda chunk: clean(chunk, steps), buffers.chunks(texts))
    return buffers.stored(cleaned, sum(map(buffers.size, texts.chunks)) if steps else 0)  # With no step, no copy.
