"""What `shares` returns. Shares run from 0 to 1, and every interval is a 95% one."""

from dataclasses import dataclass, field

import pyarrow as pa

from wordprint.model.recipe import Recipe
from wordprint.runtime.display import Displayed
from wordprint.runtime.plain import DETAIL
from wordprint.runtime.wording import counted


@dataclass(frozen=True)
class Share:
    label: str
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Subgroup:
    value: str
    """The value of the column, a month such as `2024-03`, or `(blank)`."""
    rows: int
    random_rows: int
    shares: tuple[Share, ...]


@dataclass(frozen=True)
class Difference:
    """A label's share in the subgroup `first`, less its share in `second`."""

    label: str
    first: str
    second: str
    difference: float
    low: float
    high: float
    real: bool
    """Whether it is beyond chance even when all the comparisons are allowed for, by Bonferroni's correction."""


@dataclass(frozen=True, eq=False, repr=False)
class Shares(Displayed):
    rows: int
    """The rows that have a text. The shares are shares of these."""
    labelled: int
    random_rows: int
    """The labelled rows that are a random sample, and so correct the model."""
    picked: int
    """The labelled rows that were picked for what they would teach."""
    scored: int
    """The rows that a model scored. Of large data, that is a random part."""
    sampled_groups: int | None
    """If the sample was drawn by whole groups, how many it has."""
    stratified: bool
    """Whether the subgroups were sampled at different rates, so that `shares` weights each by its size."""
    multi_label: bool
    label_column: str | None
    shares: tuple[Share, ...]
    """Among all rows, the commonest label first. Each subgroup has the same order."""
    by: str | None
    by_month: bool
    subgroups: tuple[Subgroup, ...]
    differences: tuple[Difference, ...]
    power: float
    """The weight of the model's probabilities in the shares of all rows. It is 0 if the model was no help.

    With several labels a text each label has its own, and this is their mean.
    """
    effective_rows: int
    """How many rows would have to be labelled for the same precision with no model."""
    answers_to_halve: int
    """About how many more rows to label at random for intervals half as wide."""
    recipe: str | None
    """None if no model was trained."""
    notes: tuple[str, ...]
    alone: tuple[Share, ...] = field(metadata=DETAIL)
    """`shares`, as the labelled rows give them with no model."""
    trained: Recipe | None = field(metadata=DETAIL)
    """The recipe, with only the learners that had a part in the probabilities."""
    whole_groups: bool = field(metadata=DETAIL)
    """Whether the folds kept the input's groups whole, as they always keep duplicates."""
    seed: int = field(metadata=DETAIL)
    table: pa.Table = field(metadata=DETAIL)
    """The column `by` if there is one, which is empty for all rows, then `label`, `share`, `low` and `high`."""

    @property
    def exact(self) -> bool:
        return self.labelled == self.rows

    @property
    def real_differences(self) -> list[Difference]:
        return [each for each in self.ranked_differences if each.real]

    @property
    def ranked_differences(self) -> list[Difference]:
        """The real ones first, and then by how far the interval keeps from 0."""
        return sorted(self.differences, key=lambda each: (not each.real, min(-each.low, each.high)))

    @property
    def worth(self) -> str:
        """What the model added, and what more answers would, in a sentence or two."""
        if self.exact:
            return "Every row is labelled, so the shares are exact counts."
        if self.effective_rows > self.random_rows:
            said = f"With the model, {self.random_rows:,} random rows are as precise as {self.effective_rows:,} "
            said += "labelled rows would be alone."
        else:
            said = f"A model adds nothing here, so the shares rest on {counted(self.random_rows, 'random row')}."
        return f"{said} About {self.answers_to_halve:,} more random answers would halve the intervals."

    def __repr__(self) -> str:
        shown = ", ".join(f"{each.label} {each.share:.1%}" for each in self.shares[:5])
        return f"Shares({shown}{', ...' * (len(self.shares) > 5)} of {self.rows:,} rows)"
