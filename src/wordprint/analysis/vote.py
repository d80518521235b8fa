"""A majority vote of saved prediction files."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.corpus.labels import fold_label
from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.tables.detect import read_table
from wordprint.runtime.files import PathLike
from wordprint.runtime.wording import listed

_BESIDE_THE_ANSWER = re.compile(r"(label|confidence)_\d+|agreement")  # From `predict --top`, and from an earlier vote.


@dataclass(frozen=True, eq=False, repr=False)
class Vote:
    """Rows are in the order of the first file."""

    ids: list[str]
    labels: list[str | None]
    """Several are joined by |. None where every file declined."""
    agreement: np.ndarray
    """The share of the files that gave exactly this answer."""
    ties: int
    header: tuple[str, ...]
    """The first file's names for id and label, then `agreement` if it has more columns than those two."""

    def __repr__(self) -> str:
        return f"Vote({len(self.ids):,} rows, {self.ties:,} ties)"

    def table(self) -> pa.Table:
        strings = [arrays.strings(column, pa.string()) for column in (self.ids, self.labels)]
        return arrays.table(dict(zip(self.header, [*strings, arrays.numbers(self.agreement.round(4))], strict=False)))


@dataclass(frozen=True, eq=False)
class _Ballot:
    name: str
    header: tuple[str, ...]
    ids: list[str]
    answers: list[tuple[str, ...]]
    confidence: list[float] | None


def _columns(table: pa.Table, path: PathLike) -> tuple[str, str]:
    columns = table.column_names
    key, label = column_names.match("id", columns), column_names.match("label", columns)
    if key and label:
        return key, label
    others = [name for name in columns if name not in (key, label, column_names.match("confidence", columns))]
    if len(columns) > 2:
        others = [name for name in others if not _BESIDE_THE_ANSWER.fullmatch(name)]
    if len(others) == [key, label].count(None):
        return key or others[0], label or others[-1]
    raise DataError(
        f"{path}: cannot tell the id and the label among {listed(columns)}. "
        "A prediction file has columns called id and label, or just two columns, in that order."
    )


def _confidence(table: pa.Table, path: PathLike) -> list[float] | None:
    column = column_names.match("confidence", table.column_names)
    try:
        return [float((cell or "0").replace(",", ".")) for cell in table[column].to_pylist()] if column else None
    except (ValueError, AttributeError):
        raise DataError(
            f"{path}: the column {column} must hold numbers. Remove it if it means something else."
        ) from None


def _read(path: PathLike, encoding: str | None) -> _Ballot:
    table = read_table(path, encoding)
    key, label = _columns(table, path)
    cells = [cell if isinstance(cell, list) else (cell or "").split("|") for cell in table[label].to_pylist()]
    return _Ballot(
        name=str(path),
        header=(key, label, "agreement") if table.num_columns > 2 else (key, label),
        ids=[str(cell or "").strip() for cell in table[key].to_pylist()],
        answers=[tuple(filter(None, map(str.strip, cell))) for cell in cells],
        confidence=_confidence(table, path),
    )


def _places(ballot: _Ballot, first: _Ballot) -> Sequence[int]:
    """Where this file has each of the first file's rows."""
    if ballot.ids == first.ids:
        return range(len(first.ids))
    for one, other in ((ballot, first), (first, ballot)):
        if absent := [*{*other.ids} - {*one.ids}]:
            raise DataError(
                f"{one.name} lacks {len(absent):,} of the ids in {other.name}, such as {min(absent)!r}. "
                "Vote on predictions of the same texts."
            )
        if repeated := [key for key, count in Counter(one.ids).items() if count > 1]:
            raise DataError(
                f"{one.name} has the id {repeated[0]!r} twice, and the files differ in order, so rows cannot be "
                "matched. Predict again with unique ids."
            )
    places = {key: place for place, key in enumerate(ballot.ids)}
    return [places[key] for key in first.ids]


def _count(answers: list[list[str]], confidence: list[float], several: bool) -> tuple[list[str], bool]:
    """One row's winners, and whether a tie had to be broken."""
    tallies: dict[str, tuple[int, float]] = {}
    for answer, sure in zip(answers, confidence, strict=True):
        for label in answer:
            votes, total = tallies.get(label, (0, 0.0))
            tallies[label] = votes + 1, total + sure
    voters = sum(map(bool, answers))
    majority = [label for label, (votes, _) in tallies.items() if several and 2 * votes > voters]
    if majority or not tallies:
        return majority, False
    best = max(tallies, key=tallies.__getitem__)
    return [best], sum(votes == tallies[best][0] for votes, _ in tallies.values()) > 1


def vote(files: Sequence[PathLike], *, encoding: str | None = None) -> Vote:
    """Give each id the label that most files give it. An empty label is no vote.

    A tie goes to the higher total confidence if every file has that column, and otherwise to the earlier file.
    With several labels a text, an id gets each label that over half of the files give it, or else the likeliest one.
    """
    if isinstance(files, str | Path) or len(files) < 2:
        raise SettingError("A vote needs two or more prediction files.")
    ballots = [_read(path, encoding) for path in files]
    spellings: dict[str, str] = {}
    typed = dict.fromkeys(label for ballot in ballots for answer in ballot.answers for label in answer)
    spelt = {label: spellings.setdefault(fold_label(label), label) for label in typed}
    several = any(len(answer) > 1 for ballot in ballots for answer in ballot.answers)
    weighed = all(ballot.confidence for ballot in ballots)
    labels, agreement, ties = [], [], 0
    for places in zip(*(_places(ballot, ballots[0]) for ballot in ballots), strict=True):
        rows = list(zip(ballots, places, strict=True))
        answers = [list(dict.fromkeys(spelt[label] for label in ballot.answers[at])) for ballot, at in rows]
        confidence = [ballot.confidence[at] if weighed and ballot.confidence else 0.0 for ballot, at in rows]
        winners, tied = _count(answers, confidence, several)
        labels.append("|".join(winners) or None)
        agreement.append(sum({*answer} == {*winners} for answer in answers) / len(ballots))
        ties += tied
    return Vote(ballots[0].ids, labels, np.array(agreement), ties, ballots[0].header)
