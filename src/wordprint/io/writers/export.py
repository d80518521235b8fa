"""Writing a corpus, whole or split into parts that share no group and no text."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays, duplicates, folds
from wordprint.corpus.arrays import in_batches
from wordprint.corpus.corpus import Corpus, RowSelection, selections_in
from wordprint.corpus.spilling import keep
from wordprint.errors import DataError, SettingError
from wordprint.io.writers.output import check_format, write
from wordprint.runtime import progress, spill
from wordprint.runtime.files import PathLike, replacing
from wordprint.runtime.wording import option
from wordprint.text import buffers

_PARTS = {2: ("train", "test"), 3: ("train", "validation", "test")}
_FIRST_COLUMNS = ("id", "text", "label", "group")


@dataclass(frozen=True)
class Destination:
    paths: tuple[str, ...]
    shares: tuple[float, ...]

    @staticmethod
    def of(path: PathLike, split: str | None = None) -> "Destination":
        """`data.csv` split 80/20 gives `data.train.csv` and `data.test.csv`."""
        check_format(path)
        if split is None:
            return Destination((str(path),), (1.0,))
        shares = (
            [float(share) for share in split.split("/")] if re.fullmatch(r"(/\d*\.?\d+){2,3}", f"/{split}") else [0]
        )
        if min(shares) <= 0 or round(sum(shares), 6) not in (1, 100):
            raise SettingError(
                f"{option('split')} must be two or three shares that add up to 100, as in 70/15/15, not {split!r}."
            )
        name = re.fullmatch(r"(.+?)(\.\w+(?:\.gz)?)", Path(path).name, re.IGNORECASE)
        if not name:
            raise SettingError(f"{option('split')} writes several files, so -o must name a file, such as data.csv.")
        paths = [str(Path(path).with_name(f"{name[1]}.{part}{name[2]}")) for part in _PARTS[len(shares)]]
        return Destination(tuple(paths), tuple(shares))


@dataclass(frozen=True)
class Exported:
    files: dict[str, int]
    """Rows in each."""
    notes: tuple[str, ...]


def _parts(corpus: Corpus, shares: tuple[float, ...], seed: int) -> tuple[np.ndarray, int]:
    """Each row's part, and how many rows repeat a text of another part."""
    if not len(corpus):
        raise DataError(f"{corpus.origin.name} has no rows to split.")
    progress.advance("Finding duplicates")
    texts = corpus.table["text"]
    strata = folds.strata(corpus)
    sets = duplicates.find(texts, strata).sets
    split_groups = folds.split_groups(sets, folds.group_numbers(corpus), buffers.lengths(texts))
    if corpus.has("time"):
        parts = folds.in_order(np.array(corpus.table["time"].to_pylist(), float), split_groups, list(shares), seed)
    else:
        parts = folds.assign_folds(split_groups, strata, list(shares), seed)
    if len(np.unique(parts)) < len(shares):
        raise DataError(
            f"{corpus.origin.name}: {split_groups.max() + 1} groups or distinct texts are too few for these shares. "
            f"Ask for fewer or more even parts, or split by rows with {option('group', 'none')}."
        )
    return parts, int((parts != parts[np.unique(sets, return_index=True)[1]][sets]).sum())


def _batches(corpus: Corpus) -> Iterator[pa.Table]:
    first = [name for name in _FIRST_COLUMNS if corpus.has(name)]
    table = corpus.table.select([*first, *(name for name in corpus.table.column_names if name not in first)])
    done = 0
    for batch in in_batches(table) if len(table) else [table]:
        yield batch
        spill.release()
        progress.advance("Writing", done := done + len(batch), len(table))


def _with_chosen(corpus: Corpus) -> Corpus:
    """Mark the picked rows, which would otherwise pass for a random sample when the file is trained on."""
    if corpus.picked is None:
        return corpus
    table, marks = corpus.table, corpus.selection
    assert marks is not None
    if corpus.has("chosen"):
        if (own := selections_in(table)) is None:
            raise DataError(f"{corpus.origin.name} has a column chosen, the name that marks picked rows. Rename it.")
        if np.array_equal(own, marks):
            return corpus
        table = table.drop_columns("chosen")
    names = {RowSelection.RANDOM: "random", RowSelection.PICKED: "picked"}
    column = arrays.strings([names.get(mark, "") for mark in marks.tolist()])
    return replace(corpus, table=table.append_column("chosen", column))


def export(corpus: Corpus, destination: Destination, seed: int = 0) -> Exported:
    corpus = _with_chosen(corpus)
    if len(destination.paths) == 1:
        return Exported({destination.paths[0]: write(_batches(corpus), destination.paths[0])}, ())
    parts, shared = _parts(corpus, destination.shares, seed)
    # No file is replaced until all are written: an old test file beside a new training file would overlap it.
    with ExitStack() as stack:
        files = {
            path: write(_batches(keep(corpus, parts == part)), stack.enter_context(replacing(path)))
            for part, path in enumerate(destination.paths)
        }
    note = f"{shared:,} rows repeat a text of a group in another file. They stay with their own group."
    return Exported(files, (note,) if shared else ())
