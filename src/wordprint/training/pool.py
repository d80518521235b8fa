"""Texts whose labels arrive a few at a time. Each set of labels gives a task, and all tasks share the features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from wordprint.corpus import duplicates, folds
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.spilling import keep
from wordprint.corpus.targets import Targets
from wordprint.errors import DataError
from wordprint.features.store import FeatureStore, RowsOfStore
from wordprint.text import buffers
from wordprint.text.cleaning import NEW_MESSAGE
from wordprint.text.mail.messages import survey
from wordprint.training.task import MAX_LABELS, Task, blank, check_seed, renumbered


class Pool:
    """The rows of a corpus that have a text, labelled or not.

    Features, duplicates and groups are found once, on all of these rows. So unlike in `prepare`, unlabelled texts help
    to choose the vocabulary, and count as familiar.
    """

    def __init__(self, corpus: Corpus, seed: int = 0) -> None:
        check_seed(seed)
        self._has_text, self.seed = ~blank(corpus.table["text"]), seed
        if not self._has_text.any():
            raise DataError(f"{corpus.origin.name}: no row has a text.")
        self.corpus = keep(corpus, self._has_text)
        self.positions = np.flatnonzero(self._has_text)
        """Where each row stood in the input, from 0."""
        texts = self.corpus.table["text"]
        self.store, self._mail = FeatureStore(texts), tuple(survey(texts))
        texts = self.store.cleaned(NEW_MESSAGE) if self._mail else texts
        self._sizes = buffers.lengths(texts)
        self._duplicates = duplicates.find(texts, None)
        self._split_groups = folds.split_groups(self._duplicates.sets, folds.group_numbers(self.corpus), self._sizes)

    def task(
        self,
        labels: Sequence[str | list[str] | None],
        descriptions: Mapping[str, str] | None = None,
        random_sample: Sequence[bool] | None = None,
    ) -> Task:
        """The task of the rows that are labelled so far.

        `labels` has a label, a list of labels or None for each row of the input. The keys of `descriptions` are labels
        too, even if no row has them yet. `random_sample` marks the rows of the input that were drawn at random: only
        those then make the estimate, the calibration and the thresholds, and the others are only learnt from.
        """
        name, descriptions = self.corpus.origin.name, dict(descriptions or {})
        for given in (labels, random_sample):
            if given is not None and len(given) != len(self._has_text):
                raise DataError(f"{name} has {len(self._has_text):,} rows, but {len(given):,} values were given.")
        labelled = np.array([label is not None for label in labels], bool)[self.positions]
        rows, corpus = np.flatnonzero(labelled), keep(self.corpus, labelled)
        values = [labels[position] for position in self.positions[rows].tolist()]
        column = pa.chunked_array([values], pa.list_(pa.string()) if list in map(type, values) else pa.string())
        table = corpus.table.drop_columns(["label"] if corpus.has("label") else [])
        corpus, targets = replace(corpus, table=table.append_column("label", column)), Targets.of(column, descriptions)
        if not 2 <= len(targets.labels) <= MAX_LABELS:
            raise DataError(f"{name}: a classifier needs 2 to {MAX_LABELS:,} labels, not {len(targets.labels):,}.")
        left_out = {"no text": len(labels) - len(labelled), "no label": len(labelled) - len(rows)}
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
            split_groups=renumbered(self._split_groups[rows]),
            seed=int(self.seed),
            store=RowsOfStore(self.store, rows),
            descriptions=descriptions,
            random_sample=None if random_sample is None else np.array(random_sample, bool)[self.positions[rows]],
            pool=self,
            mail=self._mail,
        )
