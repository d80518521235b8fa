"""Texts whose labels arrive a few at a time. Each set of labels gives a task, and all tasks share the features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import regex

from wordprint.corpus import duplicates, folds
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.spilling import keep
from wordprint.corpus.targets import Targets
from wordprint.errors import DataError
from wordprint.features.block import Block
from wordprint.features.encoders.embedding import Embedding
from wordprint.features.store import FeatureStore, RowsOfStore
from wordprint.learners.descriptions import EmbeddedPool
from wordprint.model.model import Model
from wordprint.text import buffers
from wordprint.text.cleaning import NEW_MESSAGE
from wordprint.text.mail.messages import survey
from wordprint.training.calibration.closeness import fit_closeness
from wordprint.training.task import MAX_LABELS, Task, blank, check_seed, renumbered


def meaning(label: str, description: str | None) -> str:
    """What the encoder reads for a label. It is empty for a name such as `7` or `B` that has no description."""
    name = regex.sub(r"[\s_]+|(?<=\p{Ll})(?=\p{Lu})", " ", label).strip()
    wordy = regex.search(r"\p{L}\p{M}*\p{L}|\p{Lo}", name)
    return ": ".join(filter(None, [wordy and name, description]))


class Pool:
    """The rows of a corpus that have a text, labelled or not.

    Features, duplicates and groups are found once, on all of these rows. So unlike in `prepare`, unlabelled texts help
    to choose the vocabulary, and count as familiar.
    """

    def __init__(self, corpus: Corpus, seed: int = 0, wanted: np.ndarray | None = None) -> None:
        """`wanted` is a mask of the rows to use; by default, all."""
        check_seed(seed)
        self._has_text, self.seed = ~blank(corpus.table["text"]), seed
        used = self._has_text if wanted is None else self._has_text & wanted
        if not used.any():
            raise DataError(f"{corpus.origin.name}: no row has a text.")
        self.corpus = keep(corpus, used)
        self.positions = np.flatnonzero(used)
        """Where each row stood in the input, from 0."""
        texts = self.corpus.table["text"]
        self.store, self.mail = FeatureStore(texts), tuple(survey(texts))
        texts = self.store.cleaned(NEW_MESSAGE) if self.mail else texts
        self._sizes = buffers.lengths(texts)
        self._duplicates = duplicates.find(texts, None)
        self.split_groups = folds.split_groups(self._duplicates.sets, folds.group_numbers(self.corpus), self._sizes)
        self._embedded: dict[tuple[Block, tuple[str, ...]], EmbeddedPool] = {}

    def rows_of(self, task: Task) -> np.ndarray:
        """The place in the pool of each row of one of its tasks."""
        return np.searchsorted(self.positions, task.positions)

    def unlabelled_rows(self, task: Task) -> np.ndarray:
        """The places of the rows that are not in one of its tasks."""
        return np.delete(np.arange(len(self.corpus)), self.rows_of(task))

    def apart_from_held_out(self, task: Task, train: np.ndarray) -> np.ndarray:
        """A mask of the pool's rows that are as far from a task's other rows as its rows `train` are.

        A row is left out if it is a copy, a near-duplicate or of the group of one of those others, unless `train` has
        such a row too. If all rows of `train` are earlier than those others, so must the pool's rows be.
        """
        rows, others = self.rows_of(task), np.setdiff1d(np.arange(len(task)), train)
        apart = np.ones(len(self.corpus), bool)
        for in_task, in_pool in (
            (task.duplicates.fingerprints, self._duplicates.fingerprints),
            (task.duplicates.sets, self._duplicates.sets),
            (task.split_groups, self.split_groups),
        ):
            unseen = others[~np.isin(in_task[others], in_task[train])]
            apart &= ~np.isin(in_pool, in_pool[rows[unseen]])
        if self.corpus.has("time"):
            times = np.array(self.corpus.table["time"].cast(pa.float64()).to_pylist(), float)
            later = times[rows][times[rows] > np.nan_to_num(times[rows[train]], nan=-np.inf).max()]
            apart &= ~(times >= later.min(initial=np.inf))
        return apart

    def embedded(self, block: Block, task: Task) -> EmbeddedPool:
        """The texts and a task's descriptions, as an `encoder` block sees them. The latest result is kept."""
        meanings = tuple(meaning(label, task.descriptions.get(label)) for label in task.targets.labels)
        if (block, meanings) not in self._embedded:
            found = self.store.extraction(block)
            encoder, vectors = found.extractor, found.features.matrix
            assert isinstance(encoder, Embedding) and isinstance(vectors, np.ndarray)
            width = encoder.centres.shape[1]
            described = encoder.vectors(list(meanings))[:, :width] * np.array([*map(bool, meanings)])[:, None]
            if not (len(encoder.centres) or described.any()):
                raise DataError(f"{self.corpus.origin.name}: too few different texts to learn from. Add some.")
            self._embedded = {
                (block, meanings): EmbeddedPool(vectors[:, :width], encoder.centres, described, self.seed)
            }
        return self._embedded[block, meanings]

    def with_closeness(self, model: Model, blocks: Sequence[Block]) -> Model:
        """The model of these blocks, changed to hold new texts against all the pool's, and not the labelled ones."""
        found = list(dict.fromkeys(map(self.store.extraction, blocks)))
        scales = fit_closeness([each.features for each in found], self._duplicates.sets)
        pairs = zip(model.ensemble.extractors, scales, strict=True)
        extractors = tuple(replace(extractor, closeness=scale) for extractor, scale in pairs)
        return replace(model, ensemble=replace(model.ensemble, extractors=extractors))

    def task(
        self,
        labels: Sequence[str | list[str] | None],
        descriptions: Mapping[str, str] | None = None,
        random_sample: Sequence[bool] | np.ndarray | None = None,
        multi_label: bool = False,
    ) -> Task:
        """The task of the rows that are labelled so far.

        `labels` has a label, a list of labels or None for each row of the input. The keys of `descriptions` are labels
        too, even if no row has them yet. `random_sample` marks the rows of the input that were drawn at random: only
        those then make the estimate, the calibration and the thresholds, and the others are only learnt from.
        `multi_label` allows several labels a text even if no row has a list of them yet.
        """
        name, descriptions = self.corpus.origin.name, dict(descriptions or {})
        for given in (labels, random_sample):
            if given is not None and len(given) != len(self._has_text):
                raise DataError(f"{name} has {len(self._has_text):,} rows, but {len(given):,} values were given.")
        labelled = np.array([labels[position] is not None for position in self.positions.tolist()], bool)
        rows, corpus = np.flatnonzero(labelled), keep(self.corpus, labelled)
        values = [labels[position] for position in self.positions[rows].tolist()]
        if several := multi_label or list in map(type, values):
            values = [[value] if isinstance(value, str) else value for value in values]
        column = pa.chunked_array([values], pa.list_(pa.string()) if several else pa.string())
        table = corpus.table.drop_columns(["label"] if corpus.has("label") else [])
        corpus, targets = replace(corpus, table=table.append_column("label", column)), Targets.of(column, descriptions)
        if not 2 <= len(targets.labels) <= MAX_LABELS:
            raise DataError(f"{name}: a classifier needs 2 to {MAX_LABELS:,} labels, not {len(targets.labels):,}.")
        texts = int(self._has_text.sum())
        left_out = {"no text": len(labels) - texts, "no label": texts - len(rows)}
        return Task(
            corpus=corpus,
            positions=self.positions[rows],
            left_out={reason: count for reason, count in left_out.items() if count},
            sizes=self._sizes[rows],
            targets=targets,
            duplicates=duplicates.Duplicates(
                self._duplicates.fingerprints[rows], renumbered(self._duplicates.sets[rows])
            ),
            groups=folds.group_numbers(corpus),
            split_groups=renumbered(self.split_groups[rows]),
            seed=int(self.seed),
            store=RowsOfStore(self.store, rows),
            descriptions=descriptions,
            random_sample=None if random_sample is None else np.array(random_sample, bool)[self.positions[rows]],
            pool=self,
            mail=self.mail,
        )
