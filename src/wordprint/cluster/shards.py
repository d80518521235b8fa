"""Having workers read the files, as pieces whose cuts depend on the data alone and never on the cluster.

Small files are packed together. Where a row starts in a large file is known only by parsing up to it, so several
workers each parse all of it and keep every n-th piece. Parsing is a small part of the work on a text.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.cluster.connection import Cluster, Future
from wordprint.corpus.corpus import Corpus, Origin
from wordprint.errors import DataError, SettingError
from wordprint.io.load import files_note, scan
from wordprint.io.options import ReadOptions
from wordprint.io.paths import name_of, names_files, shards
from wordprint.runtime import progress, spill
from wordprint.text import buffers

PIECE_BYTES = 16 * 10**6
_ROW_BYTES = 32  # Each row counts as this much more than its text, so that empty rows also fill a piece.
_READERS_FOR_SPEED, _MOST_READERS = 8, 64
# Files with these endings are taken to hold this many times their size in text.
_PACKED, _PACKING = (".gz", ".zip", ".parquet", ".pq"), 4
_FILES_CHECKED = 20
_EXPORT = "Make a table first: wordprint export DATA -o data.parquet"


@dataclass(frozen=True, eq=False)
class Piece:
    corpus: Corpus

    def __sizeof__(self) -> int:
        """Dask decides by this what to move and what to spill."""
        return self.corpus.table.nbytes


@dataclass(frozen=True)
class Pack:
    """Files that are read as one table, and by how many workers."""

    paths: tuple[Path, ...]
    readers: int


@dataclass(frozen=True)
class Shards:
    packs: tuple[Pack, ...]
    origin: Origin
    """The columns that the first files showed. The others are held to them."""
    options: ReadOptions


def files_of(data: Any, options: ReadOptions) -> list[Path]:
    """Absolute, since a worker has a current folder of its own. Refuses what workers cannot read."""
    paths = shards(data)
    if not names_files(data) or not paths or not all(path.is_file() or path.is_dir() for path in paths):
        raise SettingError("Workers read the data themselves, so on a cluster it must be files that they can open.")
    if options.unit or options.names or options.metadata or any(path.is_dir() for path in paths):
        raise SettingError(f"A cluster reads tables, and does not read or cut documents. {_EXPORT}")
    return [path.absolute() for path in paths]


def _sizes(paths: list[str]) -> list[int | None]:
    return [Path(path).stat().st_size if os.access(path, os.R_OK) else None for path in paths]


def _check_visible(cluster: Cluster, paths: list[Path]) -> None:
    some = [str(path) for path in paths[:: -(-len(paths) // _FILES_CHECKED)]]
    for worker, sizes in cluster.client.run(_sizes, some, on_error="ignore").items():
        for path, size, own in zip(some, sizes, _sizes(some), strict=True):
            if size != own:
                problem = "cannot open" if size is None else "sees another file at"
                raise DataError(f"The worker {worker} {problem} {path}. Put the data where all see it at one path.")


def _packs(cluster: Cluster, paths: list[Path]) -> list[Pack]:
    members: list[list[Path]] = []
    sizes: list[int] = []
    for path in paths:
        size = path.stat().st_size * (_PACKING if path.suffix.lower() in _PACKED else 1)
        if not members or sizes[-1] + size > PIECE_BYTES:
            members.append([])
            sizes.append(0)
        members[-1].append(path)
        sizes[-1] += size
    workers = cluster.workers().values()
    total, slots = max(sum(sizes), 1), sum(worker["nthreads"] for worker in workers)
    memory = [(worker["memory_limit"] or spill.budget()) // worker["nthreads"] for worker in workers]
    room = max(min(memory, default=spill.budget()) // 4, PIECE_BYTES)
    packs = []
    for files, size in zip(members, sizes, strict=True):
        if size > _MOST_READERS * room:
            raise DataError(
                f"{files[0]} is over {_MOST_READERS * room / 1e9:.1f} GB, the most that these workers take as one "
                "file. Cut it into shards, or use one machine."
            )
        for_speed = min(-(-slots * size // total), -(-size // PIECE_BYTES), _READERS_FOR_SPEED)
        packs.append(Pack(tuple(files), max(for_speed, -(-size // room), 1)))
    return packs


def _notes(origin: Origin, paths: Sequence[Path]) -> tuple[str, ...]:
    """The reader's notes, without the one that lists only these files."""
    return tuple(note for note in origin.notes if note != files_note(paths))


def _probe(paths: list[Path], options: ReadOptions) -> Origin:
    return next(scan(paths, options)).origin


def survey(cluster: Cluster, data: Any, options: ReadOptions) -> Shards:
    """Check that the workers see the files, share those out, and find the columns."""
    progress.advance("Finding the columns")
    paths = files_of(data, options)
    _check_visible(cluster, paths)
    packs = _packs(cluster, paths)
    # A pack that is alone before a large file may be only a header.
    probed = [path for pack in packs[:2] for path in pack.paths]
    first = cluster.submit(_probe, probed, options).result()
    if first.documents:
        raise SettingError(f"{name_of(data)} holds documents, and a cluster reads tables. {_EXPORT}")
    origin = replace(first, name=name_of(data), notes=(files_note(paths),) * (len(paths) > 1) + _notes(first, probed))
    held = replace(
        options,
        text=origin.text,
        label=",".join(origin.indicators) or origin.label,
        group=origin.group or "none",
        id=origin.id or "none",
    )
    return Shards(tuple(packs), origin, held)


def _read(pack: Pack, reader: int, options: ReadOptions, piece_bytes: int) -> dict[int, Piece]:
    """One reader's pieces, by number. A piece is the rows that start within one stretch of the pack's text."""
    runs, before, notes = defaultdict(list), 0, dict[str, None]()
    for batch in scan(list(pack.paths), options):
        table = batch.table.select([name for name in ("text", "id", "label", "group", "chosen") if batch.has(name)])
        sizes = buffers.lengths(table["text"]) + _ROW_BYTES
        numbers = (before + np.cumsum(sizes) - sizes) // piece_bytes
        before += int(sizes.sum())
        notes |= dict.fromkeys(_notes(batch.origin, pack.paths))
        for number in np.unique(numbers).tolist() or [0]:
            if number % pack.readers == reader:
                start, stop = np.searchsorted(numbers, [number, number + 1]).tolist()
                runs[number].append(table.slice(start, stop - start))
    origin = replace(batch.origin, notes=tuple(notes))
    return {at: Piece(Corpus(pa.concat_tables(runs.pop(at)).combine_chunks(), origin)) for at in list(runs)}


def place_of(pack: Pack, options: ReadOptions, position: int) -> str:
    """The file and the sheet row of a pack's row, for an error. The files are read again to find them."""
    for path in pack.paths:
        before = 0
        for batch in scan([path], options):
            if position < before + len(batch):
                rows = batch.sheet_rows()
                return f"{path}, row {position + 1 if rows is None else rows[position - before]}"
            before += len(batch)
        position -= before
    return name_of(list(pack.paths))


def _count_rows(pieces: dict[int, Piece]) -> dict[int, int]:
    return {number: len(piece.corpus) for number, piece in pieces.items()}


def _pick(pieces: dict[int, Piece], number: int) -> Piece:
    return pieces[number]


Reading = list[tuple[Future, Future]]
"""For each reader of a pack, its pieces and their numbers of rows."""


def start_reading(cluster: Cluster, found: Shards) -> Iterator[Reading]:
    """Each pack is started when it is asked for."""
    workers = cycle(sorted(cluster.workers()) or [None])  # type: ignore[list-item]
    for pack in found.packs:
        started = [
            cluster.submit(_read, pack, reader, found.options, PIECE_BYTES, near=next(workers))
            for reader in range(pack.readers)
        ]
        yield [(read, cluster.submit(_count_rows, read)) for read in started]


def pieces_of(cluster: Cluster, reading: Reading) -> list[tuple[Future, int]]:
    """Wait for a pack, and give its pieces in order, each with its number of rows."""
    found = {number: (read, rows) for read, counts in reading for number, rows in counts.result().items()}
    return [(cluster.submit(_pick, found[number][0], number), found[number][1]) for number in sorted(found)]
