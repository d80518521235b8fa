"""What someone else needs in order to repeat a case: the inputs' hashes, the settings, the seed and the version."""

import hashlib
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.io.documents.listing import listing
from wordprint.io.options import ReadOptions
from wordprint.io.paths import shards
from wordprint.runtime.plain import plain
from wordprint.style.controls import Controls
from wordprint.text import buffers

_command: ContextVar[str | None] = ContextVar("command", default=None)


@dataclass(frozen=True)
class Input:
    role: str
    """What the input was to the case, such as known or questioned."""
    name: str
    sha256: str
    """The hash of a file's bytes, as `sha256sum` gives it. For data with no file, see `hash_texts`."""


@dataclass(frozen=True)
class CaseRecord:
    inputs: tuple[Input, ...]
    settings: dict[str, Any]
    seed: int
    version: str
    command: str | None = None
    """The command line, if it asked for a record. `wordprint replay` runs it again."""


@contextmanager
def recording(arguments: Sequence[str]) -> Iterator[None]:
    """Records that are made inside the block hold the command line that has these arguments."""
    token = _command.set(shlex.join(["wordprint", *arguments]))
    try:
        yield
    finally:
        _command.reset(token)


Source = tuple[Any, Corpus | None]
"""Data as the caller named it, and the corpus that was read from it. A table of frequencies has none."""


def case_record(
    inputs: Mapping[str, Source] | Iterable[tuple[str, Source]],
    settings: Any,
    seed: int,
    options: ReadOptions | None = None,
    controls: Controls | None = None,
) -> CaseRecord:
    """`inputs` gives each source with its role.

    `settings` is a dataclass or a dict. The `controls` that are in use join it, and so does whatever `options` say
    about reading the inputs, as `reading`.
    """
    controls = controls or Controls()
    sources = [*(inputs.items() if isinstance(inputs, Mapping) else inputs)]
    sources += [(name.replace("_", " "), (path, None)) for name, path in controls.files.items()]
    hashed = tuple(each for role, (data, corpus) in sources for each in _hashes(role, data, corpus))
    reading = {name: value for name, value in (plain(options) or {}).items() if value}
    if options and options.metadata:
        hashed += tuple(_hash_files("metadata", Path(options.metadata)))
    for source in options.answers if options else ():
        hashed += tuple(each for path in shards(source) for each in _hash_files("answers", path))
    recorded = plain(settings) | plain(controls.given) | ({"reading": reading} if reading else {})
    return CaseRecord(hashed, recorded, seed, version("wordprint"), _command.get())


def hash_texts(corpus: Corpus) -> str:
    """SHA-256 of the texts in order, each as its length in eight little-endian bytes and then its UTF-8."""
    digest = hashlib.sha256()
    for chunk in corpus.table["text"].chunks:
        offsets, data = buffers.buffers(chunk)
        for row in range(len(chunk)):
            digest.update(int(offsets[row + 1] - offsets[row]).to_bytes(8, "little"))
            digest.update(data[offsets[row] : offsets[row + 1]].data)
    return digest.hexdigest()


def _hashes(role: str, data: Any, corpus: Corpus | None) -> list[Input]:
    files = [each for path in shards(data) for each in _hash_files(role, path)]
    return files if files or corpus is None else [Input(role, corpus.origin.name, hash_texts(corpus))]


def _hash_files(role: str, path: Path) -> Iterator[Input]:
    """Yields nothing for a pipe, which cannot be read twice, or for a file that could not be read at all."""
    if path.is_file():
        with path.open("rb") as opened:
            yield Input(role, path.as_posix(), hashlib.file_digest(opened, "sha256").hexdigest())
    elif path.is_dir():
        with listing(path) as files:
            for file in files:
                with suppress(DataError):
                    yield Input(role, (path / file.path).as_posix(), hashlib.sha256(file.read()).hexdigest())
