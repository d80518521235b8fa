"""Which labelled rows are a random sample, and of which rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordprint.analysis.shares.randomness import TextTraits, Traits, clear_difference, drawn_by_groups
from wordprint.corpus import folds
from wordprint.corpus.corpus import Corpus, Selection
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

# These are the chances that a true random sample is turned down. The second is for labelled rows with no mark, where
# rows that are marked as random can take over, so that little is lost. Both are judgements.
_REFUSING, _DOUBTING = 0.001, 0.02
# Labels with equal counts of this many rows or more suggest a quota, as a random sample seldom has them. The model's
# word is then taken at this level. Both are judgements.
_FEWEST_IN_QUOTA, _QUOTA = 10, 0.05
# This many equal counts are no chance at all. They pass only if the model is good enough to show that the other rows
# are as even, by leaving at most this share of the variance. Both are judgements.
_NO_CHANCE_TIE, _MOST_UNEXPLAINED = 4, 0.4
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
    """Each row's `Selection`, or -1 if it has no label."""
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
        marks[_marks(corpus) == Selection.UNKNOWN] = Selection.UNKNOWN
    ways = (Selection.PICKED, Selection.RANDOM, Selection.UNKNOWN)
    return Labelling(answered, has_text, *(has_text & (marks == way) for way in ways))


@dataclass(frozen=True, eq=False)
class Design:
    """One account of how the labelled rows were drawn. The arrays are for the scored rows."""

    sample: np.ndarray
    counted: np.ndarray
    """The labelled rows that the sample could not have drawn."""
    clusters: np.ndarray | None
    """Each row's group, if whole groups were drawn."""


def check_quotas(name: str, design: Design, truth: np.ndarray, model: Traits) -> None:
    """Refuse a sample with a fixed number of rows of each label, unless the other rows look as evenly spread."""
    y, f = truth[design.sample], model.values[design.sample]
    counts = y.sum(axis=0)
    if counts.max() < _FEWEST_IN_QUOTA or (tied := int((counts == counts.max()).sum())) < max(len(counts) / 2, 2):
        return
    unchecked = tied >= _NO_CHANCE_TIE and (y - f).var(axis=0).sum() > _MOST_UNEXPLAINED * y.var(axis=0).sum()
    if unchecked or clear_difference([model], design.sample, ~design.counted, design.clusters, _QUOTA):
        raise NoRandomSampleError(
            f"{name}: shares need labelled rows that were drawn at random, but these look chosen by their label, "
            f"since {tied:,} labels have exactly {counts.max():,} rows each."
        )


class Sampling:
    """It keeps the designs that the tests so far have not ruled out."""

    def __init__(self, labelling: Labelling, rows: np.ndarray, texts: TextTraits, seed: int) -> None:
        """`rows` are the positions of the scored rows."""
        self._labelling, self._rows, self._texts, self._seed = labelling, rows, texts, seed
        corpus, groups = labelling.corpus, folds.group_numbers(labelling.corpus)
        # A row with no group may have been labelled together with its copies.
        copies = renumbered(np.concatenate([fingerprints(each) for each in buffers.chunks(corpus.table["text"])]))
        self._units = copies if groups is None else np.where(groups >= 0, groups, groups.max() + 1 + copies)
        self.set_aside: str | None = None
        """Why the rows with no mark are not taken for a random sample, if they are not."""

    def designs(self, traits: list[Traits]) -> list[Design]:
        """The accounts that fit, the likeliest first. If none does, the error says how the sample differs."""
        labelling = self._labelling
        drawn, unmarked = labelling.drawn, labelling.unmarked
        if drawn.any() and unmarked.any() and not self.set_aside:
            self.set_aside = self._tested(unmarked, drawn, traits, _DOUBTING)[1]
        sample, counted_rows = (drawn, unmarked) if self.set_aside else (drawn | unmarked, np.zeros_like(drawn))
        tested = [self._tested(sample, each, traits, _REFUSING) for each in self._beside(counted_rows)]
        if not (fitting := [design for design, difference in tested if difference is None]):
            raise NoRandomSampleError(
                f"{labelling.corpus.origin.name}: shares need labelled rows that were drawn at random, but these "
                f"{int(sample.sum()):,} clearly differ from the rest: {tested[0][1]}."
            )
        return fitting

    def _beside(self, counted_rows: np.ndarray) -> Iterator[np.ndarray]:
        """`label` sets its random rows aside before it picks any, so they stand for the picked rows too.

        Another tool may draw from what its picks have left, and an answers file cannot tell the two apart.
        """
        yield counted_rows
        if self._labelling.picked.any():
            yield counted_rows | self._labelling.picked

    def _tested(
        self, sample: np.ndarray, apart: np.ndarray, traits: list[Traits], alpha: float
    ) -> tuple[Design, str | None]:
        """The design in which `sample` was drawn from all rows but those `apart`, and what speaks against it."""
        among, rows = self._labelling.has_text & ~apart, self._rows
        by_groups = drawn_by_groups(sample[among], self._units[among], self._seed)
        units = renumbered(self._units[rows])
        design = Design(sample[rows], apart[rows], units if by_groups else None)
        if by_groups and (count := len(np.unique(self._units[sample]))) < _FEWEST_GROUPS:
            return design, f"they come from only {counted(count, 'group')}, and unevenly"
        traits = [*traits, *self._texts.of(design.sample, units if by_groups else np.arange(len(rows)), self._seed)]
        return design, clear_difference(traits, design.sample, among[rows], design.clusters, alpha)
