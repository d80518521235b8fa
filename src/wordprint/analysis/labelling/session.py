"""A labelling session: it learns from the answers so far, and says which rows to label next.

The rows are shuffled once, and every fifth is set aside to be drawn at random. Picks never take those, for otherwise
the rows that were left to draw from would be easier than the data as a whole.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from wordprint.analysis.labelling.choice import COVERING_ANSWERS, by_doubt, pick, still_helping
from wordprint.analysis.labelling.snapshot import Chosen, Row, Snapshot
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.learners.ridge import Kernel
from wordprint.model.summary import FEWEST_RANDOM_ROWS, one_random_in
from wordprint.runtime.files import PathLike
from wordprint.runtime.limits import serial_blas
from wordprint.training.choice.codebook import MEMBER, MOST_ROWS, Label, Reading, respelled, sample_size
from wordprint.training.estimate import estimate_of
from wordprint.training.pool import Pool
from wordprint.training.task import blank, check_seed
from wordprint.training.validation import Validation, assess_rows, validate

# No tuning of these constants is recorded, so take them as judgements.
_LIKELIEST = 9  # There is a number key for each.
_FIRST_PART = 8  # The first model reads an eighth of the sample, so that suggestions come within seconds.
_FEWEST_ROWS = 10  # With fewer texts there is nothing to choose between.


@dataclass(frozen=True)
class Answer:
    label: Label
    """A label, a list of labels, or None for a row that was skipped."""
    chosen: str = "random"
    """How the row was chosen, as its `Row` says."""


@dataclass(frozen=True, eq=False)
class _State:
    """The corpus with a session's answers laid over it. The arrays have a value for each row."""

    labels: list[Label]
    labelled: np.ndarray
    picked: np.ndarray
    done: np.ndarray
    """Labelled or skipped."""
    snapshot: Snapshot
    """It has no rows or estimate yet."""


class Session:
    """It reads only a random part of a large corpus, and that part grows with the answers."""

    def __init__(
        self,
        corpus: Corpus,
        codebook: Mapping[str, str],
        seed: int = 0,
        encoder: PathLike | None = None,
        multi_label: bool = False,
    ) -> None:
        """Nothing is learnt until `learn` is called.

        Args:
            corpus: The texts, with any labels and earlier answers.
            codebook: Each label's description, as `read_codebook` gives it.
            seed: It decides the order of the random rows, and the folds.
            encoder: The sentence encoder. By default it is the built-in one for the texts' language.
            multi_label: Allow several labels a text, even if no row has several yet.
        """
        check_seed(seed)
        if corpus.has("time"):  # The latest of a few random rows would be too few for an estimate.
            corpus = replace(corpus, table=corpus.table.drop_columns("time"))
        self._corpus, self._codebook, self._seed = corpus, dict(codebook), seed
        self._encoder, self._multi_label = encoder and str(encoder), multi_label or corpus.multi_label
        self._order = np.random.default_rng(seed).permutation(np.flatnonzero(~blank(corpus.table["text"])))
        if not len(self._order):
            raise DataError(f"{corpus.origin.name}: no row has a text.")
        self._one_in = one_random_in(len(self._order))
        self._set_aside = np.zeros(len(corpus), bool)
        self._set_aside[self._order[:: self._one_in]] = True
        self._labels = corpus.labels
        self._labelled = np.array([label is not None for label in self._labels], bool)
        self._sample_size, self._size = sample_size(corpus), 0
        self._pool: Pool | None = None
        self._reading: Reading | None = None

    def start(self, answers: Mapping[int, Answer] | None = None, count: int = 50) -> Snapshot:
        """At once, and with no model: rows drawn at random. The arguments are those of `learn`."""
        state = self._state(answers or {})
        rest = self._order[~(self._set_aside | state.done)[self._order]][:count].tolist()
        chosen: Chosen = "coverage" if state.picked.any() else "random"
        rows = islice(chain(self._random_rows(state), (Row(position, chosen) for position in rest)), count)
        return replace(state.snapshot, rows=tuple(rows), growing=True)

    def learn(self, answers: Mapping[int, Answer] | None = None, count: int = 50, whole: bool = False) -> Snapshot:
        """Train on the answers, estimate the accuracy, and choose the next rows. Make one call at a time.

        Args:
            answers: All those given since the session was made, by the row's position in the corpus.
            count: How many rows to choose.
            whole: Read the whole sample at once. Otherwise the first call reads a part, and says that it is `growing`.
        """
        state = self._state(answers or {})
        if len(state.snapshot.labels) < 2 or len(self._order) < _FEWEST_ROWS:
            return replace(self.start(answers, count), growing=False)
        pool, growing = self._grown(state, count, whole)
        self._reading = self._reading or Reading.of(pool, self._encoder or None)
        task = pool.task(state.labels, self._codebook, ~state.picked, state.snapshot.multi_label)
        with serial_blas():
            validation = validate(task, self._reading.recipe())
            picks, random_rows = iter(self._picks(pool, validation, state, count)), self._random_rows(state)
        familiar = assess_rows(task, validation.watching)[0][validation.plan.judged]
        done = int(state.done.sum())
        turns = range(done, done + min(count, len(self._order)))
        sources = (chain(picks, random_rows) if turn % self._one_in else chain(random_rows, picks) for turn in turns)
        return replace(
            state.snapshot,
            rows=tuple(filter(None, (next(source, None) for source in sources))),
            estimate=estimate_of(validation, familiar, None),
            helping=still_helping(validation),
            growing=growing,
        )

    def _state(self, answers: Mapping[int, Answer]) -> _State:
        earlier = self._corpus.picked
        labels, labelled, done = list(self._labels), self._labelled.copy(), self._labelled.copy()
        picked = np.zeros(len(labels), bool) if earlier is None else earlier.copy()
        for position, answer in answers.items():
            done[position] = True
            if answer.label is not None:
                # A corrected row stays in the estimate, which would otherwise lose just the model's mistakes.
                picked[position] |= answer.chosen != "random" and not labelled[position]
                labels[position], labelled[position] = answer.label, True
        rows = np.flatnonzero(labelled).tolist()
        given = respelled([labels[row] for row in rows], self._codebook)
        multi_label = self._multi_label or any(isinstance(label, list) and len(label) != 1 for label in given)
        lists = [[label] if isinstance(label, str) else label or [] for label in given]
        for row, names in zip(rows, lists, strict=True):
            labels[row] = names if multi_label else names[0]
        all_labels = tuple(dict.fromkeys(chain(self._codebook, *lists)))
        random_answers = int((labelled & ~picked).sum())
        needed = self._one_in * max(FEWEST_RANDOM_ROWS - random_answers, 0)
        snapshot = Snapshot((), random_answers, needed, all_labels, multi_label)
        return _State(labels, labelled, picked, done, snapshot)

    def _random_rows(self, state: _State) -> Iterator[Row]:
        return (Row(int(row), "random") for row in self._order[(self._set_aside & ~state.done)[self._order]])

    def _grown(self, state: _State, count: int, whole: bool) -> tuple[Pool, bool]:
        """The pool of the labelled rows and a part of the others, and whether the next call will read more."""
        earlier = self._labelled[self._order]
        others, full = self._order[~earlier], self._sample_size
        while full < 2 * (int((state.done & ~self._labelled).sum()) + count):
            full *= 2
        full = min(full, len(others))
        size = max(self._size, full if whole or self._pool else min(self._sample_size // _FIRST_PART, full))
        wanted = np.zeros(len(state.done), bool)
        wanted[others[:size]] = True
        # Of very many labels that came with the corpus a sample will do, but every answer of the session counts.
        wanted[self._order[earlier][:MOST_ROWS]] = True
        wanted |= state.labelled & ~self._labelled
        if not self._pool or wanted[self._pool.positions].sum() < wanted.sum():
            self._pool, self._size = None, size  # The old pool's memory is freed first.
            self._pool = Pool(self._corpus, self._seed, wanted)
        return self._pool, size < full

    def _picks(self, pool: Pool, validation: Validation, state: _State, count: int) -> list[Row]:
        task, (fitted,) = validation.task, validation.refit(None)
        embedded = pool.embedded(validation.recipe.block(MEMBER), task)
        assert isinstance(fitted.scorer, Kernel)
        scores = embedded.scores(fitted.scorer)
        free = np.flatnonzero(~(self._set_aside | state.done)[pool.positions])
        free = np.random.default_rng([self._seed, len(task)]).permutation(free)
        chosen: Chosen = "coverage" if len(task) < COVERING_ANSWERS else "uncertain"
        if chosen == "uncertain":
            free = free[by_doubt(scores[free], task.targets.kind.exclusive)]
        # A skipped row counts as known, so that texts like it are not offered in its place.
        picks = pick(embedded, free, np.flatnonzero(state.done[pool.positions]), count)
        if np.count_nonzero(task.targets.counts()) < 2 and not embedded.guesses.any():
            return [Row(position, chosen) for position in pool.positions[picks].tolist()]
        labels, kind = task.targets.labels, task.targets.kind
        probabilities = kind.link(validation.blend.logits([fitted.calibration(scores[picks])]))
        answers = kind.names(validation.decision.choose(probabilities)[0], labels)
        first = probabilities >= np.minimum(probabilities.max(axis=1, keepdims=True), 0.5)
        orders = np.lexsort([-embedded.plausibility(scores[picks], picks), -probabilities * first])
        orders = orders[:, :_LIKELIEST].tolist()
        return [
            Row(position, chosen, tuple(labels[at] for at in order), (answer,) if kind.exclusive else tuple(answer))
            for position, order, answer in zip(pool.positions[picks].tolist(), orders, answers, strict=True)
        ]
