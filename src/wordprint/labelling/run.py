"""`label`, which opens the page, and `next_rows`, which gives the same rows as a table."""

import os
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from wordprint.corpus import arrays
from wordprint.errors import SettingError
from wordprint.io.answered_rows import excerpt
from wordprint.io.paths import name_of, names_files, shards
from wordprint.io.tables.detect import read_table
from wordprint.io.writers.output import write
from wordprint.labelling.answers_file import beside
from wordprint.labelling.desk import Desk
from wordprint.labelling.job import open_job
from wordprint.model.summary import Estimate
from wordprint.runtime import progress
from wordprint.runtime.extras import require_serve
from wordprint.runtime.files import PathLike, check_output
from wordprint.runtime.limits import limits
from wordprint.runtime.plain import DETAIL
from wordprint.runtime.wording import option


@dataclass(frozen=True)
class SavedAnswers:
    path: str
    """The answers file. It does not exist until the first answer."""
    answers: int
    """The answers that were given in this run."""


@dataclass(frozen=True)
class NextRows:
    rows: int
    labelled: int
    """The rows that have a label so far."""
    multi_label: bool
    estimate: Estimate | None
    needed: int
    """About how many more answers would give an estimate."""
    helping: bool | None
    """Whether more answers are still helping. None while it is too early to tell."""
    table: pa.Table = field(metadata=DETAIL)
    """`id`, `text`, `suggested`, an empty `label` and `chosen`. In a review, `current` is the row's label now."""

    def save(self, path: PathLike) -> None:
        """Write the table in the format of the extension."""
        check_unanswered(path)
        write([self.table], path)


def check_count(count: int) -> None:
    if not isinstance(count, int) or count < 1:
        raise SettingError(f"count must be a whole number from 1 up, not {count!r}.")


def check_unanswered(path: PathLike) -> None:
    """Refuse to write a new batch over one that someone has filled in."""
    if Path(path).is_file() and Path(path).stat().st_size:
        table = read_table(path)
        if "label" in table.column_names and any(table["label"].to_pylist()):
            raise SettingError(
                f"{path} has labels, which would be lost. Give it as {option('answers')}, and name another file."
            )


def next_rows(
    data: Any,
    count: int,
    *,
    codebook: Any = None,
    review: bool = False,
    encoder: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> NextRows:
    """Choose the rows to label next. With its column `label` filled in, the table serves as `answers`.

    Args:
        data: Anything that `wordprint.read` takes. It needs no labels. The page's answers file beside it is read too.
        count: How many rows to choose.
        codebook: The labels: a file, a list of names, or a mapping from names to descriptions.
        review: Choose the labelled rows that the audit doubts, and not unlabelled ones.
        encoder: The name of a sentence encoder on the Hugging Face hub, or its folder.
        seed: It decides which rows are drawn at random.
        threads: The most threads to use. By default, one for each core.
        memory: A budget such as "2GB". What does not fit in it goes to disk.
        **reading: The keywords of `wordprint.read`, among them `answers`.
    """
    check_count(count)
    with limits(threads, memory):
        job = open_job(data, codebook, beside(data), review, encoder, seed, reading)
        snapshot = job.chooser.learn(job.passed, count=count, whole=True)
    rows, between = snapshot.rows, job.corpus.origin.separator or "|"
    columns = {"id": [job.id(row.position) for row in rows], "text": [excerpt(job.text(row.position)) for row in rows]}
    if review:
        columns["current"] = [between.join(job.labels(row.position) or ()) for row in rows]
    columns["suggested"] = [between.join(row.suggested) for row in rows]
    columns |= {"label": [""] * len(rows), "chosen": [row.chosen for row in rows]}
    table = arrays.string_table(columns)
    return NextRows(
        len(rows), job.labelled, job.multi_label, snapshot.estimate, snapshot.needed, snapshot.helping, table
    )


def _answers_path(data: Any, output: PathLike | None, codebook: Any) -> Path:
    inputs = shards(data)
    if (path := beside(data) if output is None else Path(output)) is None:
        name = name_of(data) if names_files(data) else "data in memory"
        raise SettingError(f"The answers cannot go beside {name}. Name a .csv file for them with {option('output')}.")
    if path.suffix.lower() != ".csv":
        raise SettingError(f"{path}: the page adds a line for each answer, so the file's name must end in .csv.")
    check_output(path, [*inputs, *([codebook] if isinstance(codebook, str | os.PathLike) else [])])
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SettingError(f"{path} cannot be written. Name another file for the answers with {option('output')}.")
    return path


def _open_browser(url: str) -> None:
    """With no display, Linux would start a text browser in this terminal, which could not run the page."""
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def label(
    data: Any,
    *,
    codebook: Any = None,
    review: bool = False,
    output: PathLike | None = None,
    host: str = "127.0.0.1",
    port: int = 8001,
    token: str | None = None,
    browser: bool = True,
    ready: Callable[[str], None] | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading: Any,
) -> SavedAnswers:
    """Ask for labels on a local page until Ctrl-C. The same call resumes. It needs the `serve` extra.

    The arguments that are not listed here are those of `next_rows`.

    Args:
        output: The CSV file that each answer is added to. By default it is `NAME.answers.csv`, beside the data.
        host, port: Where to listen. Port 0 takes a free one.
        token: What the page must be given before it shows a text. Any address but loopback needs one.
        browser: Whether to open the page in the default browser.
        ready: It is called with the page's URL once the server is listening.
    """
    require_serve("The labelling page")
    from wordprint.labelling.app import LIMITS, create_app
    from wordprint.serve.server import listening, run

    def announce(url: str) -> None:
        progress.announce(f"Label at {url} (Ctrl-C stops it). Each answer is saved in {path}.")
        if ready:
            ready(url)
        if browser:
            _open_browser(url)

    path = _answers_path(data, output, codebook)
    with limits(threads, memory), listening(host, port, token) as listener:
        desk = Desk(open_job(data, codebook, path, review, encoder, seed, reading), path)
        app = create_app(desk, listener.getsockname()[0], token)
        with desk.background.running(), suppress(KeyboardInterrupt):  # This is how labelling is meant to end.
            run(app, listener, LIMITS, announce)
    return SavedAnswers(str(path), desk.answered)
