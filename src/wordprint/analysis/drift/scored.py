"""The sampled texts with the model's answers, and how strange each is beside the held-out rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.corpus import duplicates, folds
from wordprint.corpus.corpus import Corpus
from wordprint.model.declining import answers_of
from wordprint.model.held_out import Answers, HeldOutAnswers
from wordprint.model.model import Model
from wordprint.model.prediction import concatenate
from wordprint.runtime import progress
from wordprint.text import buffers

# These were chosen with the constants of topics.py.
_CONFIDENCE_WEIGHT = 0.7  # Familiarity has the rest.
_PRIOR_ROWS = 20  # A label's usual strangeness is drawn toward 0 by this many rows.
# The final model is surer than those that scored the held-out rows, and new authors are all a little unfamiliar. So the
# new texts are centred on their median, but by at most this many standard deviations, in case most of them are new.
_MOST_CENTRING = 0.4

# With fewer groups than this, how far a group's rows agree cannot be measured, and is assumed. Both are judgements.
_FEWEST_GROUPS, _ASSUMED_AGREEMENT = 4, 0.1
BELOW_ONE = 0.01  # In a model of format 1, at most this share of the training texts has a familiarity under 1.


def _share_below(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Each new value's mid-rank among the old ones, strictly between 0 and 1."""
    old = np.sort(old)
    return (np.searchsorted(old, new) + np.searchsorted(old, new, "right") + 1) / (2 * len(old) + 2)


def _strangeness(old: Answers, new: Answers) -> np.ndarray:
    """Fisher's combination of low confidence and low familiarity, scaled to be standard normal for the old ones."""
    from scipy.special import ndtri

    def surprise(answers: Answers) -> np.ndarray:
        unsure = -np.log(_share_below(old.confidence, answers.confidence))
        unfamiliar = -np.log(_share_below(old.familiarity, answers.familiarity))
        return _CONFIDENCE_WEIGHT * unsure + (1 - _CONFIDENCE_WEIGHT) * unfamiliar

    return ndtri(_share_below(surprise(old), surprise(new)))


def stand_in(model: Model) -> Answers | None:
    """For a model that kept no held-out answers, some with the confidence that its precision curve records."""
    if not model.curve:
        return None
    places = (np.arange(1000) + 0.5) / 1000
    confidence = model.curve.thresholds[np.searchsorted(model.curve.answered, places)]
    return Answers(np.zeros(len(places), int), confidence, np.minimum((1 - places) / BELOW_ONE, 1))


@dataclass(frozen=True, eq=False)
class Scored:
    """Every array has a value for each row of the sample."""

    model: Model
    rows: Corpus
    answers: Answers
    chosen: np.ndarray
    """The labels given, as the values of `Targets`."""
    held_out: HeldOutAnswers | None
    """The model's held-out rows or, if most of these texts were cut into pieces, its held-out documents."""
    strangeness: np.ndarray
    held_out_strangeness: np.ndarray
    original: np.ndarray
    """The first row that has the same text, or nearly, or is a variant of the same form letter."""
    group: np.ndarray
    """A number that the rows of one group, or the pieces of one document, share."""
    trained_on: np.ndarray
    """Whether the text itself was in the training data."""

    def given(self, rows: np.ndarray) -> list[str]:
        """The label of each row, with several joined as in training."""
        model = self.model
        names = model.decision.kind.names(self.chosen[rows], model.labels)
        return [each if isinstance(each, str) else (model.origin.separator or "|").join(each) for each in names]

    def groups_among(self, rows: np.ndarray) -> float:
        """How many groups of equal size would be as varied as those of these rows (Kish). Copies count once."""
        sizes = np.unique(self.group[np.unique(self.original[rows])], return_counts=True)[1].astype(float)
        return float(sizes.sum() ** 2 / max((sizes**2).sum(), 1))

    def independent(self, rows: np.ndarray) -> float:
        """The effective number of these rows. Copies count once, and a group's rows for less the more they agree."""
        different = len(np.unique(self.original[rows]))
        return different and different / (1 + (different / self.groups_among(rows) - 1) * self._agreement)

    @cached_property
    def _agreement(self) -> float:
        """The intraclass correlation of the labels given or of strangeness, whichever is higher, over pairs of rows."""
        group = np.unique(self.group, return_inverse=True)[1]
        sizes, predicted = np.bincount(group), self.answers.predicted.astype(np.int64)
        if np.count_nonzero(sizes > 1) < _FEWEST_GROUPS:
            return _ASSUMED_AGREEMENT
        pairs, centred = (sizes * (sizes - 1)).sum(), self.strangeness - self.strangeness.mean()
        alike = np.unique(predicted * len(sizes) + group, return_counts=True)[1]
        chance = ((np.bincount(predicted) / len(group)) ** 2).sum()
        in_labels = ((alike * (alike - 1)).sum() / pairs - chance) / max(1 - chance, 1e-9)
        in_strangeness = ((np.bincount(group, centred) ** 2).sum() - centred @ centred) / pairs / (centred.var() + 1e-9)
        return float(np.clip(max(in_labels, in_strangeness), 0, 1))


def _groups(rows: Corpus) -> np.ndarray:
    groups = folds.group_numbers(rows)
    if groups is None and rows.has("document"):
        groups = buffers.to_numpy(rows.table["document"], np.int64)
    own = -1 - np.arange(len(rows))
    return own if groups is None else np.where(groups < 0, own, groups)


def score(model: Model, rows: Corpus) -> Scored:
    progress.advance("Labelling texts")
    prediction = concatenate([model.answer_rows(batch) for batch in model.batches(rows)])
    answers, copies = answers_of(prediction, model.decision), duplicates.find(rows.table["text"])
    held_out = model.held_out_documents if 2 * prediction.pooled.sum() > len(prediction) else model.held_out
    old = held_out.answers if held_out else stand_in(model) or answers
    original = np.unique(copies.sets, return_index=True)[1][copies.sets]
    trained_on = np.isin(copies.fingerprints, model.fingerprints)
    strangeness, old_strangeness = _strangeness(old, answers), _strangeness(old, old)
    if held_out:  # The texts of a hard label were always strange, and are no new topic when they become common.
        totals, counts = (np.bincount(old.predicted, each, len(model.labels) + 1) for each in (old_strangeness, None))
        usual = np.maximum(totals / (counts + _PRIOR_ROWS), 0)
        strangeness, old_strangeness = strangeness - usual[answers.predicted], old_strangeness - usual[old.predicted]
    if len(counted := np.unique(original[~trained_on])):
        moved = np.median(strangeness[counted]) - np.median(old_strangeness)
        strangeness -= np.clip(moved, -_MOST_CENTRING, _MOST_CENTRING)
    chosen = model.decision.choose(prediction.probabilities)[0]
    return Scored(
        model, rows, answers, chosen, held_out, strangeness, old_strangeness, original, _groups(rows), trained_on
    )
