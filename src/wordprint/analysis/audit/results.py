"""What `audit` returns. Several labels of one row are joined by `|`.

A `row` is a position among the input's data rows, from 1. A `sheet_row` is the number that a spreadsheet shows.
"""

from dataclasses import dataclass, field
from typing import Literal

import pyarrow as pa

from wordprint.analysis.locations import Location
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL
from wordprint.runtime.wording import counted, with_and

GiveAwayKind = Literal["label name", "header", "footer", "typography"]


@dataclass(frozen=True)
class Suspect:
    """A row whose label is likely to be wrong."""

    row: int
    id: str
    sheet_row: int | None
    label: str
    suggested: str
    score: float
    confidence: float
    """The held-out probability of the suggestion."""
    text: str
    """The beginning of the text."""


@dataclass(frozen=True)
class Conflict:
    """Equal or nearly equal texts with different labels."""

    rows: tuple[int, ...]
    locations: tuple[Location, ...]
    """The id and the spreadsheet's row of each of `rows`."""
    labels: dict[str, int]
    """How many of the rows have each label, commonest first."""
    identical: bool
    """Whether two of the rows that disagree have the very same text."""
    texts: tuple[str, ...]
    """The beginning of one for each of the commonest labels, where they differ."""
    advice: str


@dataclass(frozen=True)
class RareLabel:
    label: str
    rows: int
    resembles: str | None
    """A commoner label that is spelt like it, or that its texts are taken for."""
    advice: str


@dataclass(frozen=True)
class Pair:
    """Two labels that cannot be told apart."""

    labels: tuple[str, str]
    rows: int
    """Held-out rows that have either."""
    separation: float
    """The area under the ROC curve between them: 0.5 is chance, and 1 is perfect."""
    advice: str


@dataclass(frozen=True)
class GiveAway:
    """Something in the texts that reveals the label, and is not what they say."""

    kind: GiveAwayKind
    what: str
    """A description of it, which may quote the texts."""
    labels: tuple[str, ...]
    """The labels that it reveals."""
    share: float
    """How many of those labels' rows have it. For a form of punctuation, of those that have any form of it."""
    elsewhere: float
    """The same for the other labels."""
    examples: tuple[int, ...]
    """A few rows that have it."""
    locations: tuple[Location, ...]
    """The id and the spreadsheet's row of each of `examples`."""
    advice: str


@dataclass(frozen=True)
class Confused:
    """Two labels of which one coder gave the first where another gave the second."""

    labels: tuple[str, str]
    rows: int


@dataclass(frozen=True)
class Dispute:
    """A row on which coders disagree."""

    row: int
    id: str
    sheet_row: int | None
    answers: dict[str, str]
    """Each coder's label, by the name of the file."""
    text: str
    """The beginning of the text."""


@dataclass(frozen=True, eq=False)
class Coders:
    """How far the answers files agree, on the rows that two or more of them answer."""

    files: tuple[str, ...]
    rows: int
    agreement: float
    """The share of those rows on which all answers are the same."""
    alpha: float | None
    """Krippendorff's: 1 is perfect agreement, and 0 is that of chance. None if all rows got one and the same answer."""
    interval: tuple[float, float] | None
    alpha_by_label: dict[str, float]
    """For each label against the rest, the lowest first."""
    confused: tuple[Confused, ...]
    """The commonest first."""
    to_settle: tuple[Dispute, ...]
    """The rows on which they disagree, less those that have an answer whose `chosen` is `review`."""
    advice: str
    table: pa.Table = field(metadata=DETAIL)
    """The rows to settle, with each coder's answer and an empty `label`. Filled in, it serves as the last answers."""


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Displayed):
    rows: int
    """The number of rows that have a text and a label."""
    scored: int
    """The number of those that have an out-of-fold score."""
    left_out: dict[str, int]
    label_counts: dict[str, int]
    multi_label: bool
    recipe: str
    agreement: float | None
    """The share of scored rows whose held-out answer is their label."""
    likely_wrong: int
    suspects: tuple[Suspect, ...]
    """The first of the rows that are likely to be wrong, the most suspect first. `table` ranks every row."""
    advice: str
    """What to do about them."""
    conflicts: tuple[Conflict, ...]
    rare_labels: tuple[RareLabel, ...]
    pairs: tuple[Pair, ...]
    give_aways: tuple[GiveAway, ...]
    coders: Coders | None
    """None unless two answers files answer the same row."""
    notes: tuple[str, ...]
    table: pa.Table = field(metadata=DETAIL)
    """`row`, `label`, `suggested` and `score` of each scored row, most suspect first.

    `id` follows where it is not just the row's number, and `sheet_row` where the input has such rows.
    """

    @property
    def verdict(self) -> str:
        """The findings in one sentence."""
        counts = (
            (len(self.coders.to_settle) if self.coders else 0, "row for coders to settle", "rows for coders to settle"),
            (len(self.give_aways), "give-away", "give-aways"),
            (self.likely_wrong, "label that may be wrong", "labels that may be wrong"),
            (len(self.conflicts), "text with conflicting labels", "texts with conflicting labels"),
            (len(self.rare_labels), "rare label", "rare labels"),
            (len(self.pairs), "pair of labels that are alike", "pairs of labels that are alike"),
        )
        found = [counted(number, one, many) for number, one, many in counts if number]
        return f"Found {with_and(found or ['nothing wrong'])} in {self.rows:,} rows."

    def __repr__(self) -> str:
        return f"Audit({self.verdict})"
