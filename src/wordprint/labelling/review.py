"""Choosing rows that already have a label: those that the audit doubts, the most suspect first."""

from itertools import islice
from typing import Any

import pyarrow.compute as pc

from wordprint.analysis.audit import audit
from wordprint.analysis.labelling.session import Answer
from wordprint.analysis.labelling.snapshot import Row, Snapshot
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.labels import fold_label
from wordprint.errors import DataError
from wordprint.io.answers import REVIEW, as_list
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike
from wordprint.runtime.wording import option

# No tuning of this is recorded, so take it as a judgement.
_RECENT = 20  # Reviewing is taken to be still helping if one of this many latest answers changed a label.


class Review:
    """It has the `start` and `learn` of a `Session`. The audit runs once, so that the order stays as it is."""

    def __init__(self, corpus: Corpus, encoder: PathLike | None, seed: int) -> None:
        if not corpus.has("label"):
            raise DataError(f"{corpus.origin.name} has no labels to review. Leave out {option('review')} to give some.")
        self._corpus, result = corpus, audit(corpus, encoder=encoder, seed=seed)
        for note in result.notes:
            progress.announce(note)
        doubted = result.table.filter(pc.not_equal(result.table["label"], result.table["suggested"]))
        self._suspects = list(zip(doubted["row"].to_pylist(), doubted["suggested"].to_pylist(), strict=True))
        self._likely_wrong = result.likely_wrong

    def start(self, answers: dict[int, Answer], count: int = 50, whole: bool = True) -> Snapshot:
        left = ((row - 1, suggested) for row, suggested in self._suspects if row - 1 not in answers)
        changes = self._changes(answers)
        return Snapshot(
            rows=tuple(self._row(*suspect) for suspect in islice(left, count)),
            random_answers=0,
            needed=0,
            helping=any(changes[-_RECENT:]) if len(changes) >= _RECENT else None,
        )

    learn = start

    def tally(self, answers: dict[int, Answer]) -> dict[str, Any]:
        changes = self._changes(answers)
        left = sum(row - 1 not in answers for row, _ in self._suspects)
        return {"reviewed": len(changes), "changed": sum(changes), "left": left, "likely_wrong": self._likely_wrong}

    def _labels(self, position: int) -> list[str]:
        return as_list(self._corpus.table["label"][position].as_py()) or []

    def _row(self, position: int, joined: str) -> Row:
        suggested = tuple(filter(None, joined.split("|"))) if self._corpus.multi_label else (joined,)
        likeliest = tuple(dict.fromkeys([*self._labels(position), *suggested]))
        return Row(position, REVIEW, likeliest, suggested)

    def _changes(self, answers: dict[int, Answer]) -> list[bool]:
        """Whether each answer changed its row's label."""
        return [
            set(map(fold_label, given)) != set(map(fold_label, self._labels(position)))
            for position, answer in answers.items()
            if (given := as_list(answer.label)) is not None
        ]
