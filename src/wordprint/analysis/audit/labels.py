"""Faults of the labelling: duplicates that disagree, labels with too few rows, and labels that are alike."""

from collections import Counter
from difflib import get_close_matches

import numpy as np

from wordprint.analysis.audit import rows as shown
from wordprint.analysis.audit.results import Conflict, Pair, RareLabel
from wordprint.analysis.audit.suspects import Ranking
from wordprint.corpus.targets import Targets
from wordprint.metrics.roc import roc_auc
from wordprint.runtime.wording import option
from wordprint.training.task import Task
from wordprint.training.validation import Validation

# No tuning of these constants is recorded, so take them as judgements.
_QUOTED = 3  # A conflict quotes one text for each of this many labels.
# A label is rare under _FEW rows, or under _ENOUGH rows if the mean label is _DWARFED times as large.
_FEW, _ENOUGH, _DWARFED = 10, 50, 20
_MOST_RESPELT = 200  # Only this many rare labels are checked for misspellings, since each check is slow.
# The commonest confusions are examined, where each of the two labels has enough rows for an AUC.
_CANDIDATE_PAIRS, _FEWEST_OF_EACH = 300, 8
# Two labels cannot be told apart if their AUC is below _POOR, and two standard errors below _SURELY_BELOW.
_POOR, _SURELY_BELOW = 0.7, 0.8
_TOGETHER = 0.9  # Two labels come together if this share of the rows that have either have both.


def conflicts(task: Task) -> tuple[Conflict, ...]:
    """Sets of duplicates whose labels differ. Identical texts come first, and then the largest sets."""
    sets, values = task.duplicates.sets, task.targets.values.reshape(len(task), -1)
    firsts = np.unique(sets, return_index=True)[1]
    rows = np.flatnonzero(np.isin(sets, sets[(values != values[firsts[sets]]).any(axis=1)]))
    rows = rows[np.argsort(sets[rows], kind="stable")]
    found = []
    for members in np.split(rows, np.flatnonzero(np.diff(sets[rows])) + 1) if len(rows) else ():
        labels, prints = shown.names(task.targets.take(members)), task.duplicates.fingerprints[members].tolist()
        counts = Counter(labels).most_common()
        identical = len(set(zip(prints, labels, strict=True))) > len(set(prints))
        advice = (
            f"Give them one label: most have {counts[0][0]}." if counts[0][1] > counts[1][1] else "Choose one label."
        )
        if not identical:
            advice = f"Unless the small difference between them matters, {advice[0].lower()}{advice[1:]}"
        examples = members[[labels.index(label) for label, _ in counts[:_QUOTED]]]
        texts = tuple(dict.fromkeys(shown.excerpts(task, examples)))
        rows_cited = shown.numbers(task, members), shown.locations(task, members)
        found.append(Conflict(*rows_cited, dict(counts), identical, texts, advice))
    return tuple(sorted(found, key=lambda each: (not each.identical, -len(each.rows), each.rows)))


def _taken_for(task: Task, ranking: Ranking, label: int) -> str | None:
    """The label that most of this one's rows are confidently given."""
    own = task.targets.has(np.array([label]))[ranking.rows, 0]
    if not (task.targets.kind.exclusive and own.any()):
        return None
    votes = np.bincount(ranking.suggested[own & (ranking.confidence >= 0.5)], minlength=1)
    return task.targets.labels[votes.argmax()] if 2 * votes.max() > own.sum() and votes.argmax() != label else None


def rare_labels(task: Task, ranking: Ranking) -> tuple[RareLabel, ...]:
    """The labels that have too few rows, the rarest first."""
    labels, counts = task.targets.labels, task.targets.counts()
    rare = (counts < _FEW) | ((counts < _ENOUGH) & (_DWARFED * counts < counts.mean()))
    common = {labels[label].casefold(): labels[label] for label in np.flatnonzero(~rare)}
    found: list[RareLabel] = []
    for label in sorted(np.flatnonzero(rare).tolist(), key=counts.__getitem__):
        name = labels[label]
        near = get_close_matches(name.casefold(), common, 1, 0.85) if len(found) < _MOST_RESPELT else []
        # Names that differ in their digits, such as topic_11 and topic_12, are not misspellings of each other.
        if near and [*filter(str.isdigit, name)] == [*filter(str.isdigit, near[0])]:
            other: str | None = common[near[0]]
            advice = f"If it is a slip for {other}, correct it. If not, add examples."
        elif other := _taken_for(task, ranking, label):
            advice = f"Add examples, or merge it into {other}, which its texts are taken for."
        else:
            advice = "Add examples, merge it into a wider label, or drop it."
        found.append(RareLabel(name, int(counts[label]), other, advice))
    return tuple(found)


def _inseparable(truth: Targets) -> list[Pair]:
    """With several labels a text, the pairs of labels that nearly always come together."""
    counts, values = truth.counts(), truth.values.astype(np.float32)
    both = np.triu(values.T @ values, 1)
    either = counts[:, None] + counts - both
    advice = "They nearly always come together. Merge them, or add texts that have only one."
    return [
        Pair((truth.labels[one], truth.labels[other]), int(either[one, other]), 0.5, advice)
        for one, other in np.argwhere((both >= _FEW) & (both >= _TOGETHER * either)).tolist()
    ]


def pairs(validation: Validation) -> tuple[Pair, ...]:
    """Among labels that are taken for each other, those whose rows the scores order little better than chance."""
    truth, logits = validation.outcomes.truth, validation.logits
    found = [] if truth.kind.exclusive else _inseparable(truth)
    number = {label: place for place, label in enumerate(truth.labels)}
    confused = {tuple(sorted((it.label, it.predicted))) for it in validation.outcomes.confusions(_CANDIDATE_PAIRS)}
    for first, second in sorted(confused - {pair.labels for pair in found}):
        one, other = truth.has(np.array([number[first], number[second]])).T
        lead = logits[:, number[first]] - logits[:, number[second]]
        ours, theirs = lead[one & ~other], lead[other & ~one]
        if min(len(ours), len(theirs)) < _FEWEST_OF_EACH:
            continue
        separation = roc_auc(ours, theirs)
        # This is the standard error of the AUC when the labels do not differ, as in the Mann-Whitney test.
        error = np.sqrt((len(ours) + len(theirs) + 1) / (12 * len(ours) * len(theirs)))
        if separation < _POOR and separation + 2 * error < _SURELY_BELOW:
            columns = f"{option('text')} and {option('label')}"
            advice = (
                "Merge them, or write down what separates them, then relabel their rows or add clearer ones."
                if len(truth.labels) > 2
                else f"The texts say little about the label. Check the columns, or name them with {columns}."
            )
            found.append(Pair((first, second), int((one | other).sum()), separation, advice))
    return tuple(sorted(found, key=lambda pair: pair.separation))
