"""What someone else needs in order to repeat a case: the inputs' hashes, the settings, the seed and the version."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wordprint.corpus.corpus import Corpus
from wordprint.corpus.inputs import shards
from wordprint.runtime.plain import plain
from wordprint.text import buffers


@dataclass(frozen=True)
class Input:
    role: str
    """What the input was to the case, such as known or questioned."""
    name: str
    sha256: str
    """Of a file's bytes, as `sha256sum` gives it. For data with no file, see `hash_texts`."""


@dataclass(frozen=True)
class CaseRecord:
    inputs: tuple[Input, ...]
    settings: dict[str, Any]
    seed: int
    version: str


def case_record(inputs: Mapping[str, tuple[Any, Corpus]], settings: Any, seed: int) -> CaseRecord:
    """`inputs` gives, for each role, the data as the caller named it and the corpus that was read from it.

    `settings` is a dataclass or a dict.
    """
    hashed = tuple(each for role, (data, corpus) in inputs.items() for each in _hashes(role, data, corpus))
    return CaseRecord(hashed, plain(settings), seed, version("wordprint"))


def hash_texts(corpus: Corpus) -> str:
    """SHA-256 of the texts in order, each as its length in eight little-endian bytes and then its UTF-8."""
    digest = hashlib.sha256()
    for chunk in corpus.table["text"].chunks:
        offsets, data = buffers.buffers(chunk)
        for row in range(len(chunk)):
            digest.update(int(offsets[row + 1] - offsets[row]).to_bytes(8, "little"))
            digest.update(data[offsets[row] : offsets[row + 1]].data)
    return digest.hexdigest()


def _hashes(role: str, data: Any, corpus: Corpus) -> list[Input]:
    files = [Input(role, path.as_posix(), _hash_file(path)) for path in _files(shards(data))]
    return files or [Input(role, corpus.origin.name, hash_texts(corpus))]


def _files(paths: Iterable[Path]) -> Iterable[Path]:
    """Hidden files are never read, and a pipe cannot be read twice."""
    for path in paths:
        if path.is_dir():
            yield from _files(sorted(each for each in path.iterdir() if not each.name.startswith(".")))
        elif path.is_file():
            yield path


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
