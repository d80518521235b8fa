"""What a caller can say about how to read an input."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

from wordprint.corpus.corpus import Origin
from wordprint.errors import SettingError

NO_SEQUENCE = "Here group must name a column. For a sequence, pass wordprint.read(texts, group=...)."


@dataclass(frozen=True)
class ReadOptions:
    """Each field up to `answers` is a flag of the command line, and a keyword of `read`.

    What is left unset is found in the data.
    """

    text: tuple[str, ...] = ()
    label: str | None = None
    """A column, or several with commas between their names. They hold 0 and 1 or, with `multi_label`, labels."""
    group: str | None = None
    """A column, or `none` for no groups."""
    id: str | None = None
    time: str | None = None
    encoding: str | None = None
    unit: str | None = None
    """document, post, paragraph, sentence or a number of words."""
    names: str | None = None
    """A pattern that takes attributes from file names, such as `{id}.{gender}.{age}`."""
    metadata: str | None = None
    """A table of attributes, matched to documents by file name."""
    multi_label: str | None = None
    """The separator between several labels in one cell, or `none` to take every cell as one label."""
    answers: tuple[Any, ...] = ()
    """Tables of `id` and `label` to lay over the input, in order: files, frames, or mappings from ids to labels."""
    labelled: bool | None = None
    """True: an input with no clear label is an error. False: look for no label. None: take one where it is clear."""
    like: Origin | None = None
    """How a model's training data was read. Its columns and separator are preferred where the input has them."""
    keep: tuple[str, ...] = ()
    """Columns to give back beside the answers, as the input has them."""
    known_labels: tuple[str, ...] = ()
    """The labels of the model that is being scored, for an input that can spell its labels in two ways."""
    group_sequence: bool = False
    """Whether `group` was a sequence. It is passed to the loader by itself, and `scan`, which has none, refuses it."""


def take_reading(keywords: dict[str, Any]) -> ReadOptions:
    """Remove the keywords of `read` from `keywords`, and return them as options. The others stay."""
    if not isinstance(keywords.get("group"), str | None):
        raise SettingError(NO_SEQUENCE)
    return read_options(**{name: keywords.pop(name) for name in signature(read_options).parameters if name in keywords})


def read_options(
    *,
    text: str | Sequence[str] = (),
    label: str | Sequence[str] | None = None,
    group: Any = None,
    id: str | None = None,
    time: str | None = None,
    encoding: str | None = None,
    unit: str | int | None = None,
    names: str | None = None,
    metadata: Any = None,
    multi_label: str | bool | None = None,
    answers: Any = (),
) -> ReadOptions:
    """Check the keywords of `read`, and bring each to one form."""
    if multi_label and isinstance(label, list | tuple) and all(isinstance(name, str) for name in label):
        label = ",".join(label)
    for keyword, value in (("label", label), ("id", id), ("time", time)):
        if isinstance(value, Iterable) and not isinstance(value, str):
            raise SettingError(f"{keyword} must be the name of a column. Put the values in a frame beside the texts.")
    return ReadOptions(
        text=tuple(map(str, [text] if isinstance(text, str | int) else text or ())),
        label=None if label is None else str(label),
        group=str(group) if isinstance(group, str | int) else None,
        id=None if id is None else str(id),
        time=None if time is None else str(time),
        encoding=encoding,
        unit=None if unit is None else str(unit),
        names=names,
        metadata=None if metadata is None else str(metadata),
        multi_label="|" if multi_label is True else "none" if multi_label is False else multi_label,
        answers=_sources(answers),
        group_sequence=not isinstance(group, str | int | None),
    )


def _sources(answers: Any) -> tuple[Any, ...]:
    """One table or several, as a tuple. A list of records is one table."""
    several = isinstance(answers, list | tuple) and not any(
        isinstance(each, Mapping) and "id" in each and not isinstance(each["id"], list) for each in answers
    )
    sources = () if answers is None else answers if several else [answers]
    return tuple(os.fspath(each) if isinstance(each, os.PathLike) else each for each in sources)
