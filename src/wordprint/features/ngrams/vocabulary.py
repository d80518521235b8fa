"""Choosing which n-grams become columns, counting them, and finding their text again."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa

from wordprint.errors import SettingError
from wordprint.features.block import Extraction, Extractor, Features, FeatureSource
from wordprint.features.matrix import Sparse, stack
from wordprint.features.ngrams import counting
from wordprint.runtime import progress, spill, threads
from wordprint.text import buffers, unicode
from wordprint.text.ngram_items import CHAR, ITEM_KINDS, MASKED, TOKEN, ascii_steps

ItemKind = Literal["word", "letters", "token", "char", "masked"]
_Numbered = tuple[np.ndarray, np.ndarray, int]
"""The number of each n-gram of a chunk, where each row starts among them, and the first row."""
MAX_ORDER = 10
_SURVEYED_KEYS = 6_000_000  # The search for a vocabulary stops once it has seen this many distinct n-grams.
_LONG_BYTES = 1 << 20
"""Finding n-grams takes up to 60 bytes for each of text, so more than this is taken in parts."""
_WINDOW_BYTES = 1 << 16


def _start_of(room: np.ndarray, used: int) -> np.ndarray:
    """Room that is mostly empty is freed, so that the next chunk can have it and needs no new memory."""
    return room[:used].copy() if 2 * used < len(room) else room[:used]


@dataclass(frozen=True, eq=False)
class Found:
    """Every n-gram of some texts. Those of text i are `starts[i]:starts[i + 1]`."""

    keys: np.ndarray
    starts: np.ndarray
    spans: np.ndarray
    """If asked for, the first and last-plus-one byte of each within its text."""


@dataclass(frozen=True)
class Ngrams:
    """What to count: runs of `orders[0]` to `orders[1]` items. `text.ngram_items` describes the kinds.

    In a script with no spaces a word is one letter, so runs of words there go one order higher.
    """

    unit: ItemKind = "word"
    orders: tuple[int, int] = (1, 2)
    lower: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.orders[0] <= self.orders[1] <= MAX_ORDER:
            raise SettingError(f"orders must be the least and the greatest, from 1 to {MAX_ORDER}, such as [1, 2].")

    def find(self, texts: pa.Array, spans: bool = False) -> Found:
        least, greatest = self.orders
        unspaced = greatest + (self.unit == "word" and greatest > 1)
        offsets, data = buffers.buffers(texts)
        longest = int(np.diff(offsets).max(initial=0)) + 2
        room = (len(data) + 2 * len(texts)) * (unspaced - least + 1)
        keys, starts = np.empty(room, np.uint64), np.empty(len(offsets), np.int64)
        places = np.empty((room if spans else 0, 2), np.int32)
        work = np.empty((2, longest), np.uint64), np.empty((longest, 2), np.int32)
        shape = (ITEM_KINDS.index(self.unit), int(self.lower), least, greatest, unspaced)
        tables = unicode.table(), ascii_steps(min(shape[0], TOKEN), self.lower)
        counting.ngram_keys(offsets, data, tables, shape, *work, keys, starts, places)
        return Found(_start_of(keys, starts[-1]), starts, places[: starts[-1]])

    def windows(self, text: pa.Array) -> Iterator[Found]:
        """`find` with spans for one text, a window at a time. The rows of each result are the orders, least first.

        Windows overlap, since the last unit of one may be cut short, but each n-gram is given once.
        """
        data, units = buffers.buffers(text)[1], Ngrams(self.unit, (1, 1), self.lower)
        padded, start, size = ITEM_KINDS.index(self.unit) >= CHAR, 0, _WINDOW_BYTES
        while start < len(data):
            stop = min(start + size, len(data))
            while stop < len(data) and data[stop] & 0xC0 == 0x80:
                stop += 1
            window = buffers.from_buffers(np.array([0, stop - start], np.int64), data[start:stop])
            step = stop - start + 1
            if stop < len(data):
                single = units.find(window, spans=True)
                resume = len(single.keys) - self.orders[1] - 2
                if padded and resume > 0 and single.keys[resume] == single.keys[0]:
                    resume -= 1  # At the start of a window, a space could not be told from the one that is added.
                if resume < 2:
                    size *= 2
                    continue
                step = int(single.spans[resume, 0])
            found = self.find(window, spans=True)
            firsts = found.spans[:, 0]
            bounds = [0, *(np.flatnonzero(firsts[1:] <= firsts[:-1]) + 1).tolist(), len(firsts)]
            wanted = np.array([0 if start else -1, step], np.int32)
            kept = [slice(*(low + np.searchsorted(firsts[low:high], wanted))) for low, high in pairwise(bounds)]
            keys, spans = (np.concatenate([each[part] for part in kept]) for each in (found.keys, found.spans))
            yield Found(keys, np.cumsum([0, *(part.stop - part.start for part in kept)]), spans + start)
            start, size = start + step, _WINDOW_BYTES

    def occurrences(self, texts: pa.Array) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The text, key and span of every n-gram, in parts that take little memory."""
        for first, run in buffers.runs(texts, _WINDOW_BYTES):
            if len(run) == 1:
                for found in self.windows(run):
                    yield np.full(len(found.keys), first), found.keys, found.spans
            else:
                found = self.find(run, spans=True)
                yield np.repeat(first + np.arange(len(run)), np.diff(found.starts)), found.keys, found.spans

    def spell(self, text: bytes, start: int, stop: int) -> str:
        """The readable form of the n-gram at a span."""
        piece = " " * (start < 0) + text[max(start, 0) : stop].decode() + " " * (stop > len(text))
        spelling = (
            " ".join(f"[{piece}]".split())[1:-1] if ITEM_KINDS.index(self.unit) >= CHAR else " ".join(piece.split())
        )
        if ITEM_KINDS.index(self.unit) == MASKED:
            return "".join("*" if character.isalpha() else character for character in spelling)
        return spelling.lower() if self.lower else spelling


@dataclass(frozen=True, eq=False)
class Vocabulary(Extractor):
    """The n-grams that are columns, those in most rows first. It holds their hashes, not their text."""

    ngrams: Ngrams
    keys: np.ndarray

    def __post_init__(self) -> None:
        if self.keys.dtype != np.uint64 or self.keys.ndim != 1 or len(self.keys) > counting.MAX_KEYS:
            raise ValueError("not a list of keys")

    @cached_property
    def _slots(self) -> np.ndarray:
        return counting.table_of(self.keys, len(self.keys) * 3 // 2)  # Keys that are absent are slow in a full table.

    def columns(self, keys: np.ndarray) -> np.ndarray:
        """Each key's column, or -1."""
        numbers = np.empty(len(keys), np.int32)
        counting.find_keys(self._slots, keys, numbers)
        return numbers

    def count(self, texts: pa.Array, common: int | None = None) -> tuple[Sparse, np.ndarray]:
        """Counts, and the share of each text's n-grams that are among the first `common` columns (by default, all)."""
        if buffers.size(texts) <= _LONG_BYTES:
            found = self.ngrams.find(texts)
            return self.tally(self.columns(found.keys), found.starts, common)
        if len(texts) == 1:
            return self._count_long(texts, common)
        counts, known = zip(*(self.count(run, common) for _, run in buffers.runs(texts, _LONG_BYTES)), strict=True)
        return stack(counts, len(self.keys)), np.concatenate(known)

    def _count_long(self, text: pa.Array, common: int | None) -> tuple[Sparse, np.ndarray]:
        """`count` for one text, in memory that does not grow with it.

        The columns come in the same order too, since the order of a sum decides its last digits.
        """
        totals, ngrams = np.zeros(len(self.keys), np.int64), 0
        by_order: list[list[np.ndarray]] = [[] for _ in range(MAX_ORDER + 1)]
        for found in self.ngrams.windows(text):
            counts = self.tally(self.columns(found.keys), found.starts, None)[0]
            for order in range(len(counts)):
                _, columns, values = counts.block(order, order + 1).arrays
                by_order[order].append(columns[totals[columns] == 0])
                totals[columns] += values.astype(np.int64)
            ngrams += len(found.keys)
        columns = np.concatenate([part for parts in by_order for part in parts])
        values = np.minimum(totals[columns], counting.MAX_COUNT).astype(np.float32)
        known = np.array([totals[:common].sum() / max(ngrams, 1)], np.float32)
        return Sparse(np.array([0, len(columns)], np.int64), columns, values, len(totals)), known

    def tally(self, columns: np.ndarray, starts: np.ndarray, common: int | None) -> tuple[Sparse, np.ndarray]:
        """`count`, from the column of every n-gram."""
        size, width = len(columns), len(self.keys)
        indptr, known = np.empty(len(starts), np.int64), np.empty(len(starts) - 1, np.float32)
        indices, counts = np.empty(size, np.int32), np.empty(size, np.float32)
        tallies = np.empty(width + 1, np.int32)
        common = width if common is None else common
        counting.count_rows(columns, starts, common, tallies, indptr, indices, counts, known)
        return Sparse(indptr, _start_of(indices, indptr[-1]), _start_of(counts, indptr[-1]), width), known

    def extract(self, texts: pa.Array) -> Features:
        return Features(*self.count(texts))


class _Survey:
    """The distinct keys seen so far, with how many rows have each and which was the last."""

    def __init__(self) -> None:
        self.known = self.rows = 0
        # Untouched pages cost nothing, so these take memory only as keys arrive.
        self.keys = np.empty(counting.MAX_KEYS, np.uint64)
        self.tallies = np.zeros((counting.MAX_KEYS, 2), np.int32)

    def numbered(self, chunks: Iterable[tuple[int, Found]]) -> Iterator[_Numbered]:
        """Give each n-gram of each chunk its key's number, until there are enough keys to choose from."""
        slots = np.zeros(0, np.uint64)
        for first_row, found in chunks:
            needed = min(self.known + len(found.keys), counting.MAX_KEYS)
            if needed >= len(slots) * counting.FULLEST:
                del slots  # The new table can then have its memory.
                slots = counting.table_of(self.keys[: self.known], needed)
            numbers = np.empty(len(found.keys), np.int32)
            self.known = counting.number_keys(slots, found.keys, self.keys, self.known, numbers)
            yield numbers, found.starts, first_row
            if self.known > _SURVEYED_KEYS:
                return

    def tally(self, chunk: _Numbered) -> None:
        counting.tally_rows(*chunk, self.tallies)
        self.rows += len(chunk[1]) - 1


@dataclass(frozen=True, eq=False)
class Census:
    """A vocabulary, and what was learnt in choosing it."""

    vocabulary: Vocabulary
    rows_with: np.ndarray
    """For each column, how many of the surveyed rows have it."""
    surveyed: int
    examples: np.ndarray
    """For each column, a row that has it."""

    def names(self, texts: pa.ChunkedArray, columns: np.ndarray) -> list[str]:
        ngrams, spellings = self.vocabulary.ngrams, {}
        wanted = np.zeros(len(self.rows_with) + 1, bool)
        wanted[columns] = True
        for row in np.unique(self.examples[columns]).tolist():
            text = pa.concat_arrays(texts.slice(row, 1).chunks)
            found = ngrams.find(text, spans=True)
            present = self.vocabulary.columns(found.keys)
            hits = np.flatnonzero(wanted[present])
            hits = hits[np.unique(present[hits], return_index=True)[1]]
            raw = buffers.buffers(text)[1].tobytes()
            for column, span in zip(present[hits].tolist(), found.spans[hits].tolist(), strict=True):
                spellings[column] = ngrams.spell(raw, *span)
            wanted[present] = False
            spill.release()
        return [spellings[column] for column in columns.tolist()]


@dataclass(frozen=True)
class Counter(FeatureSource):
    """Counts of the n-grams that at least `min_rows` texts have, up to the `max_features` most widespread.

    Counts are exact. A corpus with over six million distinct n-grams chooses its columns from a sample of its chunks.
    """

    ngrams: Ngrams = Ngrams()
    min_rows: int = 1
    max_features: int = counting.MAX_KEYS

    def census(self, texts: pa.ChunkedArray) -> Census:
        chunks, survey = list(buffers.chunks(texts)), _Survey()
        first_rows = np.cumsum([0, *map(len, chunks)]).tolist()
        order = np.random.default_rng(0).permutation(len(chunks)).tolist()
        found = threads.stream(lambda chunk: (first_rows[chunk], self.ngrams.find(chunks[chunk])), order)
        # Numbering and tallying must each take the chunks in order, but they can run side by side.
        with closing(found):
            for done, _ in enumerate(threads.stream(survey.tally, survey.numbered(found), ahead=1)):
                spill.release()
                progress.advance(f"Finding {self.ngrams.unit} n-grams", done + 1, len(chunks))
        rows_with, last_rows = survey.tallies[: survey.known].T
        kept = np.flatnonzero(rows_with >= self.min_rows)
        rarity = ~np.minimum(rows_with[kept], 0xFFFF).astype(np.uint16)  # NumPy sorts 16 bits by radix.
        kept = kept[np.argsort(rarity, kind="stable")[: self.max_features]]
        return Census(Vocabulary(self.ngrams, survey.keys[kept]), rows_with[kept], survey.rows, last_rows[kept] - 1)

    def fit(self, texts: pa.ChunkedArray) -> "Counts":
        """The texts are read again to count them. Keeping their n-grams would cost much memory and save little time."""
        census, chunks, shares = self.census(texts), list(buffers.chunks(texts)), [np.zeros(0, np.float32)]
        vocabulary = census.vocabulary
        vocabulary.columns(vocabulary.keys[:0])  # Build the table before threads race to.
        # Had a text been left out, the n-grams that only just became columns would be unknown to it.
        count = partial(vocabulary.count, common=int((census.rows_with > self.min_rows).sum()))

        def keep(counted: tuple[Sparse, np.ndarray]) -> Sparse:
            progress.advance(f"Counting {self.ngrams.unit} n-grams", len(shares), len(chunks))
            shares.append(counted[1])
            return counted[0]

        entries = int(census.rows_with.sum()) * len(texts) // max(census.surveyed, 1)
        matrix = stack(map(keep, threads.stream(count, chunks)), len(vocabulary.keys), entries)
        features = Features(matrix, np.concatenate(shares))
        return Counts(vocabulary, features, partial(census.names, texts), census.rows_with, census.surveyed)


@dataclass(frozen=True, eq=False)
class Counts(Extraction):
    surveyed: int = 0
    """The number of rows that `rows_with` is out of."""
