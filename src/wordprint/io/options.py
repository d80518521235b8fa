"""What a caller can say about how to read an input."""

from dataclasses import dataclass, fields
from typing import Any

from wordprint.corpus.corpus import Origin


@dataclass(frozen=True)
class ReadOptions:
    """Each field up to `multi_label` is a flag of the command line, and a keyword of `read`.

    What is left unset is found in the data.
    """

    text: tuple[str, ...] = ()
    label: str | None = None
    """A column, or several columns of 0 and 1 with commas between their names."""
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
    labelled: bool | None = None
    """True: an input with no clear label is an error. False: look for no label. None: take one where it is clear."""
    like: Origin | None = None
    """How a model's training data was read. Its columns and separator are preferred where the input has them."""
    group_sequence: bool = False
    """Whether `group` was a sequence. It is passed to the loader by itself, and `scan`, which has none, refuses it."""

    def keywords(self) -> dict[str, Any]:
        """As `read` takes them."""
        internal = ("labelled", "like", "group_sequence")
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name not in internal}
