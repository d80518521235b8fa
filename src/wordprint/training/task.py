"""A corpus made ready to learn from: what is left out, what belongs together, and the features found so far."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordprint.corpus import duplicates, folds, mail
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.spilling import keep
from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import DataError, SettingError
from wordprint.features.store import FeatureStore
from wordprint.runtime import progress, spill
from wordprint.runtime.wording import option
from wordprint.text import buffers
from wordprint.text.cleaning import NEW_MESSAGE, WHOLE_MESSAGE
from wordprint.text.mail.messages import survey

if TYPE_CHECKING:
    from wordprint.training.pool import Pool

MAX_LABELS = 5000
_BLANKS_AT_ONCE = 1 << 22  # Bytes of text, so that little of a corpus on disk is resident.
_LEAST_BYTES_A_ROW = 150  # Well under what the lightest recipe takes, so that no job that could finish is refused.
# No tuning of these constants is recorded, so take them as judgements.
# From this many rows on, a column with over this share of distinct values is taken for ids and not for labels.
_ENOUGH_TO_TELL, _MOSTLY_UNIQUE = 10, 0.8
# A set of near duplicates counts as a form letter if it has this many rows, and this share of all rows.
_LETTER_ROWS, _LETTER_SHARE = 5, 0.005


@dataclass(frozen=True, eq=False)
class Task:
    corpus: Corpus
    """Only the rows that have a text and a label."""
    positions: np.ndarray
    """Where each of them stood in the input, from 0."""
    left_out: dict[str, int]
    sizes: np.ndarray
    """The size of each text, in bytes."""
    targets: Targets
    duplicates: duplicates.Duplicates
    groups: np.ndarray | None
    """Each row's group number, or -1; None unless some group has several rows."""
    split_groups: np.ndarray
    """Rows with the same number are never on both sides of a split. See `folds.split_groups`."""
    seed: int
    store: FeatureStore
    descriptions: dict[str, str] = field(default_factory=dict)
    """What some of the labels mean. Such a label may have no rows."""
    random_sample: np.ndarray | None = None
    """With a codebook or picked rows, a mask of the rows drawn at random. No other row is held out and scored."""
    pool: "Pool | None" = None
    """The labelled and unlabelled rows that the task was taken from, if they were kept. It can give a new task."""
    mail: tuple[str, ...] = ()
    """If the texts are mail, which of `html`, `quote` and `signature` they have. `sizes` then omit these."""
    cache: dict[Any, Any] = field(default_factory=dict)
    """Splits and out-of-fold scores, for recipes that share them."""

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def described(self) -> np.ndarray:
        """Whether each label is in the codebook, and so can be given with no row to learn it from."""
        return np.array([label in self.descriptions for label in self.targets.labels])

    @property
    def unsampled_labels(self) -> bool:
        """Whether a label can be missing from the held-out rows by chance. Calibration must then still count it."""
        return self.random_sample is not None

    def check_labelled(self) -> None:
        """A pool can give a task with no rows, from which only a member that reads the descriptions can learn."""
        if not len(self):
            raise DataError(f"{self.corpus.origin.name}: no row has a label yet, and this recipe needs some.")

    def examples(self, rows: np.ndarray | None = None) -> Examples:
        """These rows to learn from; by default, all."""
        weights = np.zeros(len(self), np.float32)
        weights[slice(None) if rows is None else rows] = 1
        return Examples(self.targets, weights, self.seed, self.split_groups, self.descriptions)

    @cached_property
    def few_letters(self) -> bool:
        """Whether most rows are copies or variants of up to 200 texts, which is little evidence to fit a blend to."""
        sizes = np.bincount(self.duplicates.sets)
        return bool(sizes[sizes >= max(_LETTER_ROWS, _LETTER_SHARE * len(self))].sum() > len(self) / 2)

    def sample_weight(self, rows: np.ndarray) -> np.ndarray:
        """The weight of each of these rows in a fit.

        A group of m rows weighs the square root of m in all, so that one prolific writer does not dominate a label.
        The weights are then rescaled so that the labels keep their shares. Where the corpus is a few form letters,
        each letter counts as a group.
        """
        if self.groups is None and not self.few_letters:
            return np.ones(len(rows), np.float32)
        groups = (self.split_groups if self.groups is None else self.groups)[rows] + 1
        weights = np.where(groups, np.bincount(groups)[groups], 1) ** -0.5
        if self.targets.kind.exclusive and len(rows):
            some = self.targets.take(rows)
            shares = (some if self.corpus.has("time") else self.targets).counts()
            evened = weights * (shares / np.maximum(some.counts(weights), 1e-12))[some.values]
            weights = evened * (weights.sum() / evened.sum())
        return weights.astype(np.float32)


def blank(texts: pa.ChunkedArray) -> np.ndarray:
    """Whether each text is empty or all white space."""

    def spaces(chunk: pa.Array) -> np.ndarray:
        spill.release()
        return buffers.to_numpy(pc.utf8_is_space(chunk).cast(pa.int8()), np.int8)

    found = [spaces(run) for chunk in texts.chunks for _, run in buffers.runs(chunk, _BLANKS_AT_ONCE)]
    return np.concatenate([np.zeros(0, np.int8), *found]).astype(bool) | (buffers.lengths(texts) == 0)


def check_labels(corpus: Corpus) -> None:
    name, column = corpus.origin.name, corpus.table["label"]
    values = pc.list_flatten(column) if corpus.multi_label else column
    count = len(pc.unique(values))
    source = f"the column {corpus.origin.label}" if corpus.origin.label else "the label"
    if count < 2:
        found = f"every row has the label {values[0].as_py()!r}" if count else "no row has a label"
        way_out = f"Is {source} the right one? See {option('label')}."
        raise DataError(f"{name}: {found}, and a classifier needs two or more. {way_out}")
    if len(values) >= _ENOUGH_TO_TELL and count > _MOSTLY_UNIQUE * len(values):
        raise DataError(
            f"{name}: {count:,} different labels in {len(corpus):,} rows, so {source} looks like an id or a text. "
            f"Choose another with {option('label')}"
            + (f", or cut documents with {option('unit')}." if corpus.origin.documents else ".")
        )
    if count > MAX_LABELS:
        raise DataError(f"{name}: {count:,} labels, and the limit is {MAX_LABELS:,}. Merge or drop the rarest.")


def check_seed(seed: int) -> None:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise SettingError(f"seed must be a whole number from 0 up, not {seed!r}.")


def usable_rows(corpus: Corpus, no_text: np.ndarray) -> tuple[np.ndarray, dict[str, int]]:
    """Whether each row has a text and a label, and how many rows lack which."""
    no_label = corpus.unlabelled()
    reasons = {"no text": int(no_text.sum()), "no label": int((no_label & ~no_text).sum())}
    usable = ~(no_label | no_text)
    if not usable.any():
        way_out = f"Check {option('text')} and {option('label')}."
        raise DataError(f"{corpus.origin.name}: no row has both a text and a label. {way_out}")
    return usable, {reason: count for reason, count in reasons.items() if count}


def _check_rows(corpus: Corpus) -> None:
    """Refuse at once a job that the system would end for lack of memory an hour later."""
    if (needed := len(corpus) * _LEAST_BYTES_A_ROW) > (capacity := spill.capacity()):
        raise DataError(
            f"{corpus.origin.name}: {len(corpus):,} rows need at least {spill.spell_size(needed)} of memory that "
            f"cannot go to disk, and there is {spill.spell_size(capacity)}. Train on fewer rows or a larger machine."
        )


def prepare(corpus: Corpus, seed: int = 0) -> Task:
    """The task of the rows that have a text and a label. The other rows have no effect on it, unlike in a `Pool`."""
    check_seed(seed)
    _check_rows(corpus)
    usable, left_out = usable_rows(corpus, blank(corpus.table["text"]))
    corpus = keep(corpus, usable)
    check_labels(corpus)
    progress.advance("Finding duplicates")
    texts = corpus.table["text"]
    store, parts, find = FeatureStore(texts), tuple(survey(texts)), partial(duplicates.find, texts)
    if parts:
        texts = store.cleaned(NEW_MESSAGE)
        find = partial(mail.find_duplicates, texts, store.cleaned(WHOLE_MESSAGE))
    return replace(task_of(corpus, usable, left_out, buffers.lengths(texts), find, seed, store), mail=parts)


def task_of(
    corpus: Corpus,
    usable: np.ndarray,
    left_out: dict[str, int],
    sizes: np.ndarray,
    find_duplicates: Callable[[np.ndarray], duplicates.Duplicates],
    seed: int,
    store: FeatureStore,
) -> Task:
    """The steps of `prepare` that need no text, which a cluster shares. `corpus` has only the usable rows.

    `find_duplicates` is given a label number for each row.
    """
    groups, targets = folds.group_numbers(corpus), Targets.of(corpus.table["label"])
    repeats = find_duplicates(targets.strata())
    return Task(
        corpus=corpus,
        positions=np.flatnonzero(usable),
        left_out=left_out,
        sizes=sizes,
        targets=targets,
        duplicates=repeats,
        groups=groups,
        split_groups=folds.split_groups(repeats.sets, groups, sizes),
        seed=int(seed),
        store=store,
        random_sample=None if (picked := corpus.picked) is None else ~picked,
    )


def renumbered(numbers: np.ndarray) -> np.ndarray:
    """The same grouping, with no number skipped."""
    return np.unique(numbers, return_inverse=True)[1]


def subtask(task: Task, rows: np.ndarray) -> Task:
    """These ascending rows as a task of their own, with the same labels and features yet to be found."""
    wanted = np.zeros(len(task), bool)
    wanted[rows] = True
    corpus = keep(task.corpus, wanted)
    return replace(
        task,
        corpus=corpus,
        positions=task.positions[rows],
        sizes=task.sizes[rows],
        targets=task.targets.take(rows),
        duplicates=duplicates.Duplicates(task.duplicates.fingerprints[rows], task.duplicates.sets[rows]),
        groups=None if task.groups is None else task.groups[rows],
        split_groups=task.split_groups[rows],
        store=FeatureStore(corpus.table["text"]),
        random_sample=None if task.random_sample is None else task.random_sample[rows],
        cache={},
    )
