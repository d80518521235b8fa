"""The page's state: which text each tab shows, the answers of this run, and the latest word from the model."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from wordprint.analysis.labelling.session import Answer
from wordprint.analysis.labelling.snapshot import Row
from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.corpus.labels import fold_label, settle_labels
from wordprint.errors import DataError
from wordprint.io.answers import as_list
from wordprint.io.roles.label_cells import list_literal
from wordprint.labelling.answers_file import AnswersFile
from wordprint.labelling.background import BackgroundLearner
from wordprint.labelling.job import Job
from wordprint.labelling.review import Review

SHOWN_CHARACTERS = 100_000
_LONGEST_LABEL = 200
_SPARE_ROWS = 200  # Rows to offer while the model has none ready.


@dataclass(frozen=True, eq=False)
class _Saved:
    row: Row
    answer: Answer
    line: bytes
    tab: str


@dataclass
class Desk:
    """Any thread may call it. No call waits for the model."""

    job: Job
    path: Path
    _saved: list[_Saved] = field(default_factory=list)
    _shown: dict[str, Row] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def __post_init__(self) -> None:
        self._file = AnswersFile(self.path)
        self._answers = dict(self.job.passed)
        self._spare: tuple[Row, ...] = ()
        self.background = BackgroundLearner(self.job.chooser, self._answers)

    @property
    def answered(self) -> int:
        """The rows that were given a label in this run."""
        return sum(answer.label is not None for answer in self._answers.values())

    def show(self, tab: str) -> dict[str, Any]:
        """The tab's text, which stays until it is answered. Other tabs get other texts while there are any."""
        with self._lock:
            if tab not in self._shown and (row := self._next_row()):
                self._shown[tab] = row
            last = self._last(tab)
            return self.progress() | {
                "row": self._described(self._shown[tab]) if tab in self._shown else None,
                "last": last and {"labels": as_list(last.answer.label), "text": self.job.text(last.row.position)[:200]},
            }

    def answer(self, tab: str, row: Row, id_: str, labels: list[str] | None) -> dict[str, Any]:
        """Save the answer, or with no labels the skip. The tab names the row, since it may outlive the server."""
        with self._lock:
            if not 0 <= row.position < len(self.job.corpus) or self.job.id(row.position) != id_:
                raise DataError("That text is not in the data that is being labelled now. Reload the page.")
            if labels is not None and len(labels) != 1 and not self.job.multi_label:
                raise DataError("A text takes one label.")
            names = labels and list(dict.fromkeys(map(self._spelling, labels)))
            label = names if names is None or self.job.multi_label else names[0]
            suggested = (list(row.suggested) or None) if self.job.multi_label else next(iter(row.suggested), None)
            line = self._file.append(id_, self.job.text(row.position), suggested, label, row.chosen)
            self._saved.append(_Saved(row, Answer(label, row.chosen), line, tab))
            self._shown.pop(tab, None)
            self._changed()
            return self.show(tab)

    def undo(self, tab: str) -> dict[str, Any]:
        """Take the tab's last answer out of the file, and show its text again."""
        with self._lock:
            if last := self._last(tab):
                self._file.remove(last.line)
                self._saved.remove(last)
                self._shown[tab] = last.row
                self._changed()
            return self.show(tab)

    def progress(self) -> dict[str, Any]:
        with self._lock:
            snapshot, (counts, labelled) = self.background.snapshot, self._counts()
            estimate = snapshot.estimate
            return {
                "data": Path(self.job.corpus.origin.name).name,
                "file": self.path.name,
                "multi_label": self.job.multi_label,
                "labels": [
                    {"name": name, "description": self.job.codebook.get(name, ""), "count": counts[name]}
                    for name in self._names()
                ],
                "rows": len(self.job.corpus),
                "labelled": labelled,
                "review": self.job.chooser.tally(self._answers) if isinstance(self.job.chooser, Review) else None,
                "estimate": estimate and {"score": estimate.micro_f1, "interval": estimate.micro_f1_interval},
                "random_answers": snapshot.random_answers,
                "needed": snapshot.needed,
                "helping": snapshot.helping,
                "learning": self.background.busy,
                "fault": self.background.fault,
            }

    def _last(self, tab: str) -> _Saved | None:
        return next((saved for saved in reversed(self._saved) if saved.tab == tab), None)

    def _changed(self) -> None:
        """As in the file, a skip does not replace an answer that another tab gave."""
        in_order = sorted(self._saved, key=lambda saved: saved.answer.label is not None)
        self._answers = self.job.passed | {saved.row.position: saved.answer for saved in in_order}
        self.background.tell(self._answers)

    def _next_row(self) -> Row | None:
        taken = self._answers.keys() | {row.position for row in self._shown.values()}
        planned, turn = self.background.snapshot.rows, max(len(taken) - self.background.learnt, 0)
        # Rows were answered while the model learnt. Passing over those alone would thin out the random ones, which
        # come in a fixed order while the picks are new, so each turn keeps the kind of row that was planned for it.
        kind = planned[turn % len(planned)].chosen if planned else None
        rows = sorted(planned + self._spare, key=lambda row: row.chosen != kind)
        row = next((row for row in rows if row.position not in taken), None)
        if row is None:  # The person is ahead of the model.
            self._spare = self.job.chooser.start(self._answers, count=len(self._shown) + _SPARE_ROWS).rows
            row = next((row for row in self._spare if row.position not in taken), None)
        # The last texts may be held by tabs that were closed.
        return row or next((row for row in self._shown.values() if row.position not in self._answers), None)

    def _described(self, row: Row) -> dict[str, Any]:
        text, current = self.job.text(row.position), self.job.labels(row.position)
        return {
            "position": row.position,
            "id": self.job.id(row.position),
            "text": text[:SHOWN_CHARACTERS],
            "more": max(len(text) - SHOWN_CHARACTERS, 0),
            "chosen": row.chosen,
            "likeliest": self._known(row.likeliest),
            "suggested": self._known(row.suggested),
            "current": current and self._known(current),
        }

    def _names(self) -> list[str]:
        given = (name for answer in self._answers.values() for name in as_list(answer.label) or ())
        return list(dict.fromkeys([*self.job.codebook, *given]))

    def _known(self, labels: tuple[str, ...] | list[str]) -> list[str]:
        """As the page spells them. A new label is gone once its only answer is undone, though the model knew it."""
        names = {fold_label(name): name for name in self._names()}
        return [names[key] for key in map(fold_label, labels) if key in names]

    def _spelling(self, label: str) -> str:
        """A known label, or a new one that will read back from the file as the one label that it is."""
        if known := self._known([label]):
            return known[0]
        label = " ".join(label.split())
        if not 0 < len(label) <= _LONGEST_LABEL or list_literal(label) is not None:
            raise DataError(f"A new label is a name of up to {_LONGEST_LABEL} characters.")
        if not (self.job.multi_label or self.job.corpus.origin.whole_labels):
            names = arrays.table({"label": arrays.strings([*self._names(), label], pa.string())})
            settle_labels(Corpus(names, Origin("Not saved")))
        return label

    def _counts(self) -> tuple[Counter[str], int]:
        """The rows that have each label, and those that have any."""
        counts, labelled = self.job.counts.copy(), self.job.labelled
        for position, answer in self._answers.items():
            if answer.label is not None:
                counts.update(as_list(answer.label))
                if (before := self.job.labels(position)) is None:
                    labelled += 1
                else:
                    counts.subtract(self._known(before))
        return counts, labelled
