"""Which labelled rows are a random sample, and of which rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordprint.analysis.shares.randomness import (
    ModelScores,
    TextTraits,
    Traits,
    clear_difference,
    drawn_by_groups,
    one_hot,
)
from wordprint.corpus import folds
from wordprint.corpus.corpus import Corpus, RowSelection
from wordprint.corpus.signatures import fingerprints
from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.answers import with_answers
from wordprint.io.load import load_corpus
from wordprint.io.options import ReadOptions
from wordprint.io.roles.reassign import reassign
from wordprint.runtime.wording import counted, option
from wordprint.text import buffers
from wordprint.training.task import blank, renumbered

# These are the chances that a test turns down a true random sample. Rows with no mark face a keener test of the model's
# probabilities, since a skew in their labels does the most harm and shows only there. Beside rows that are marked as
# random they are soon doubted, since those can take over and little is lost. All three are judgements.
_REFUSING, _SKEWED, _DOUBTING = 0.001, 0.005, 0.02
# Labels with equal counts of this many rows or more suggest a quota, as a random sample seldom has them. They pass only
# if the model is good enough to show that the other rows are as even, by leaving at most this share of the variance.
# Both are judgements.
_FEWEST_IN_QUOTA, _MOST_UNEXPLAINED = 10, 0.5
# A sample can be weighted by subgroup if those with fewer sampled rows than this hold at most this share of the rows.
# Both are judgements.
_FEWEST_IN_STRATUM, _MOST_UNSAMPLED = 5, 0.05
_FEWEST_GROUPS = 5  # Fewer groups say next to nothing about how groups vary. A judgement, not tuned.


class NoRandomSampleError(DataError):
    """The labelled rows cannot stand for the others."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.problem} Label the rows of wordprint.random_rows(data, 400), and give them as answers=."


@dataclass(frozen=True, eq=False)
class Labelling:
    """A corpus with its answers, and how its rows came to be labelled. The masks leave out rows with no text."""

    corpus: Corpus
    has_text: np.ndarray
    picked: np.ndarray
    drawn: np.ndarray
    unmarked: np.ndarray
    """Labelled in the data itself, or by an answer that does not say how the row was chosen."""

    @property
    def labelled(self) -> np.ndarray:
        return self.picked | self.drawn | self.unmarked


def _marks(corpus: Corpus) -> np.ndarray:
    """Each row's `RowSelection`, or -1 if it has no label."""
    marks = np.zeros(len(corpus), np.int8) if corpus.selection is None else corpus.selection
    return np.where(corpus.unlabelled(), -1, marks) if corpus.has("label") else np.full(len(corpus), -1)


def read_labelling(
    data: Any, options: ReadOptions, by: str | None, labels: Any = None, groups: Any = None
) -> Labelling:
    """The column `by` is carried along as the input has it, and is never guessed to be the label."""
    options = replace(options, keep=(by,) if by else ())
    try:
        corpus = load_corpus(data, replace(options, answers=()), labels, groups)
    except SettingError as error:
        raise SettingError(str(error).replace(option("keep"), option("by"))) from None
    guessed = corpus.origin.label if not options.label and corpus.has("label") else None
    if guessed and column_names.key(guessed) not in column_names.LABEL and column_names.match(guessed, options.keep):
        corpus = reassign(corpus, ReadOptions(label="none"))  # This is for documents, or a corpus that is read already.
    answered = with_answers(corpus, options)
    has_text, marks = ~blank(corpus.table["text"]), _marks(answered)
    if answered.origin.label == corpus.origin.label:
        # A row that had its label before any draw stays with the others like it, even if it was drawn later.
        marks[_marks(corpus) == RowSelection.UNKNOWN] = RowSelection.UNKNOWN
    ways = (RowSelection.PICKED, RowSelection.RANDOM, RowSelection.UNKNOWN)
    return Labelling(answered, has_text, *(has_text & (marks == way) for way in ways))


@dataclass(frozen=True, eq=False)
class Design:
    """One account of how the labelled rows were drawn. The arrays are for the scored rows."""

    sample: np.ndarray
    counted: np.ndarray
    """The labelled rows that the sample could not have drawn."""
    clusters: np.ndarray | None
    """Each row's group, if whole groups were drawn."""
    strata: np.ndarray | None = None
    """Each row's subgroup, if they were sampled at different rates."""

    def difference(self, traits: list[Traits], alpha: float) -> str | None:
        return clear_difference(traits, self.sample, ~self.counted, alpha, self.clusters, self.strata)


def _chosen_by_label(design: Design, scores: ModelScores) -> str | None:
    """What shows that the rows were chosen by their label, as by a quota for each."""
    y, f = scores.truth[design.sample], scores.probabilities[design.sample]
    counts = y.sum(axis=0)
    most, tied = counts.max(), int((counts == counts.max()).sum())
    weak = (y - f).var(axis=0).sum() > _MOST_UNEXPLAINED * y.var(axis=0).sum()
    if weak and most >= _FEWEST_IN_QUOTA and tied >= max(len(counts) / 2, 2):
        return f"{tied:,} labels have exactly {most:,} rows each, as under a quota"
    return design.difference([scores.predicted], _SKEWED)


class Sampling:
    """It keeps the designs that the tests so far have not ruled out."""

    def __init__(
        self, labelling: Labelling, rows: np.ndarray, texts: TextTraits, subgroups: np.ndarray | None, seed: int
    ) -> None:
        """`rows` are the positions of the scored rows, and `subgroups` has the number of each one's subgroup."""
        self._labelling, self._rows, self._texts, self._subgroups, self._seed = labelling, rows, texts, subgroups, seed
        corpus, groups = labelling.corpus, folds.group_numbers(labelling.corpus)
        # A row with no group may have been labelled together with its copies.
        copies = renumbered(np.concatenate([fingerprints(each) for each in buffers.chunks(corpus.table["text"])]))
        self._units = copies if groups is None else np.where(groups >= 0, groups, groups.max() + 1 + copies)
        self.set_aside: str | None = None
        """Why the rows with no mark are not taken for a random sample, if they are not."""

    def designs(self, traits: list[Traits], scores: ModelScores | None = None) -> list[Design]:
        """The accounts that fit, the likeliest first. If none does, the error says how the sample differs."""
        labelling = self._labelling
        drawn, unmarked = labelling.drawn, labelling.unmarked
        if drawn.any() and unmarked.any() and not self.set_aside:
            design, self.set_aside = self._tested(unmarked, drawn, traits, scores, _DOUBTING)
            if scores and not self.set_aside:
                # The marked rows show the labels of the rest, which is a far keener test than any model.
                beside_marked = replace(design, counted=~(drawn | unmarked)[self._rows])
                self.set_aside = beside_marked.difference([scores.given], _DOUBTING)
        sample, counted_rows = (drawn, unmarked) if self.set_aside else (drawn | unmarked, np.zeros_like(drawn))
        tested = [self._tested(sample, each, traits, scores, _REFUSING) for each in self._beside(counted_rows)]
        if not (fitting := [design for design, difference in tested if difference is None]):
            raise NoRandomSampleError(
                f"{labelling.corpus.origin.name}: shares need labelled rows that were drawn at random, but these "
                f"{int(sample.sum()):,} do not look like a random sample: {tested[0][1]}."
            )
        return fitting

    def _beside(self, counted_rows: np.ndarray) -> Iterator[np.ndarray]:
        """`label` sets its random rows aside before it picks any, so they stand for the picked rows too.

        Another tool may draw from what its picks have left, and an answers file cannot tell the two apart.
        """
        yield counted_rows
        if self._labelling.picked.any():
            yield counted_rows | self._labelling.picked

    def _strata(self, design: Design) -> np.ndarray | None:
        """The subgroups, if they were sampled at clearly different rates but next to none was left out."""
        if (subgroups := self._subgroups) is None:
            return None
        sampled, sizes = np.bincount(subgroups, design.sample), np.bincount(subgroups, ~design.counted)
        covered = sizes[sampled < np.minimum(_FEWEST_IN_STRATUM, sizes)].sum() <= _MOST_UNSAMPLED * sizes.sum()
        membership = Traits(one_hot(subgroups, len(sizes)), lambda *_: "uneven")
        return subgroups if covered and design.difference([membership], _REFUSING) else None

    def _tested(
        self, sample: np.ndarray, apart: np.ndarray, traits: list[Traits], scores: ModelScores | None, alpha: float
    ) -> tuple[Design, str | None]:
        """The design in which `sample` was drawn from all rows but those `apart`, and what speaks against it."""
        among, rows = self._labelling.has_text & ~apart, self._rows
        by_groups = drawn_by_groups(sample[among], self._units[among], self._seed)
        units = renumbered(self._units[rows])
        design = Design(sample[rows], apart[rows], units if by_groups else None)
        if by_groups and (count := len(np.unique(self._units[sample]))) < _FEWEST_GROUPS:
            return design, f"they come from only {counted(count, 'group')}, and unevenly"
        design = replace(design, strata=self._strata(design))
        traits = [*traits, *self._texts.of(design.sample, units if by_groups else np.arange(len(rows)), self._seed)]
        difference = design.difference([*traits, scores.predicted] if scores else traits, alpha)
        marked = self._labelling.drawn
        if scores and not (difference or marked[sample].any()) and (difference := _chosen_by_label(design, scores)):
            difference += "" if marked.any() else " (if they are one, mark them as random in a column named chosen)"
        return design, difference
