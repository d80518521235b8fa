"""Rows of a task as the user knows them."""

import numpy as np

from wordprint.analysis.locations import Location, locate
from wordprint.corpus.targets import Targets
from wordprint.text.cleaning import WHOLE_MESSAGE
from wordprint.training.task import Task

_EXCERPT = 240


def texts(task: Task, rows: np.ndarray, most: int, steps: tuple[str, ...] = ()) -> list[str]:
    """The texts after any cleaning steps. One of over twice `most` characters is cut to that many from each end."""
    column = task.store.cleaned(steps) if steps else task.corpus.table["text"]
    whole = (column[row].as_py() for row in rows.tolist())
    return [text if len(text) <= 2 * most else f"{text[:most]} {text[-most:]}" for text in whole]


def excerpts(task: Task, rows: np.ndarray) -> list[str]:
    lines = [" ".join(text.split()) for text in texts(task, rows, 2 * _EXCERPT, WHOLE_MESSAGE if task.mail else ())]
    return [line if len(line) <= _EXCERPT else line[: _EXCERPT - 1] + "…" for line in lines]


def numbers(task: Task, rows: np.ndarray) -> tuple[int, ...]:
    """Positions in the input, from 1."""
    return tuple((task.positions[rows] + 1).tolist())


def locations(task: Task, rows: np.ndarray) -> tuple[Location, ...]:
    return tuple(locate(task.corpus, row) for row in rows.tolist())


def names(targets: Targets) -> list[str]:
    return [each if isinstance(each, str) else "|".join(each) for each in targets.names()]
