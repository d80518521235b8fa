"""Which rows of mail belong together. Shared markup, signatures and quotes do not make two mails copies."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from wordprint.corpus import duplicates
from wordprint.runtime import threads
from wordprint.text import buffers, cleaning
from wordprint.text.cleaning import NEW_MESSAGE, WHOLE_MESSAGE

# These are judgements, checked on model-written replies. They were not tuned on real mail.
_STOCK_ROWS = 4  # Fewer copies of a message with different labels are taken for labelling errors.
_STOCK_GAIN = 0.5  # A stock phrase raises no label's share this far from its share of the corpus to 1.
# A paragraph is of one thread or one customer if it has this many letters, and is in no more rows than this, nor in
# more than this share of its label. A commoner one is standard wording, which new texts will have too.
_THREAD_LETTERS, _THREAD_ROWS, _THREAD_SHARE = 20, 20, 0.25
_BEYOND_CHANCE = 3  # Rows that share such paragraphs must share labels this many standard deviations above chance.
_NOT_LETTERS = re.compile(r"\W+")


def find_duplicates(new: pa.ChunkedArray, wholes: pa.ChunkedArray, strata: np.ndarray) -> duplicates.Duplicates:
    """Mails are copies if their new messages are. `strata` has a label number for each row.

    A stock phrase such as "Any news?" comes with all sorts of labels, and is judged with all that it quotes.
    """
    prints = np.concatenate(threads.run(duplicates.fingerprints, list(buffers.chunks(new))))
    found = duplicates.find(compared(new, wholes, stock_phrases(prints, strata)), strata)
    return replace(found, sets=with_threads(found.sets, map(paragraphs, buffers.chunks(wholes)), strata))


def compared(new: pa.ChunkedArray, wholes: pa.ChunkedArray, stock: np.ndarray) -> pa.ChunkedArray:
    """The new messages, with the whole in place of each that the mask `stock` marks."""
    if not stock.any():
        return new
    texts = (whole if is_stock else own for own, whole, is_stock in zip(new, wholes, stock, strict=True))
    sizes = map(len, buffers.chunks(new))
    return buffers.stored(buffers.from_strings([text.as_py() for text in islice(texts, size)]) for size in sizes)


def fingerprints(texts: pa.Array, is_mail: bool) -> np.ndarray:
    """Every fingerprint that training may have recorded for each text, as an array of readings by texts."""
    readings = ((), NEW_MESSAGE, WHOLE_MESSAGE) if is_mail else ((),)
    return np.stack([duplicates.fingerprints(cleaning.clean(texts, steps)) for steps in readings])


def stock_phrases(prints: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Whether each new message, given by its fingerprint, is a stock phrase."""
    sets, labels = np.unique(prints, return_inverse=True)[1], int(strata.max()) + 1
    pairs, counts = np.unique(sets * labels + strata, return_counts=True)
    sizes, usual = np.bincount(sets), np.bincount(strata)[pairs % labels] / len(sets)
    telling = counts / sizes[pairs // labels] - usual >= _STOCK_GAIN * (1 - usual)
    return ((sizes >= _STOCK_ROWS) & (np.bincount(pairs // labels, telling) == 0))[sets]


def paragraphs(wholes: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each paragraph that is long enough to tell a thread, and how many of them each mail has."""
    letters = ([_NOT_LETTERS.sub("", each) for each in text.split("\n\n")] for text in wholes.to_pylist())
    kept = [[each for each in own if len(each) >= _THREAD_LETTERS] for own in letters]
    hashes = duplicates.fingerprints(buffers.from_strings([each for own in kept for each in own]))
    return hashes, np.array([*map(len, kept)], np.int64)


def with_threads(sets: np.ndarray, found: Iterable[tuple[np.ndarray, np.ndarray]], strata: np.ndarray) -> np.ndarray:
    """Join the sets of rows that share a rare paragraph and a label, as a ticket and the replies that quote it do.

    Held out apart, one would give the other's label away. Where quotes say nothing of the label, they join nothing.
    `found` has the `paragraphs` of each chunk of the rows.
    """
    hashes, counts = map(np.concatenate, zip(*found, strict=True))
    rows, totals = np.repeat(np.arange(len(sets)), counts), np.bincount(strata)
    numbers = np.unique(hashes, return_inverse=True)[1]
    holders = np.unique(numbers * len(sets) + sets[rows], return_index=True)[1]  # One row of each set that has it.
    numbers, rows = numbers[holders], rows[holders]
    sizes, largest = np.bincount(numbers), np.zeros(len(hashes), int)
    np.maximum.at(largest, numbers, totals[strata[rows]])
    rare = sizes[numbers] <= np.minimum(_THREAD_ROWS, _THREAD_SHARE * largest[numbers])
    left, right = np.unique(np.stack([rows[:-1], rows[1:]])[:, (numbers[:-1] == numbers[1:]) & rare[1:]], axis=1)
    agree, chance = strata[left] == strata[right], totals[strata[left]] / len(sets)
    if agree.sum() - chance.sum() <= _BEYOND_CHANCE * np.sqrt((chance * (1 - chance)).sum()):
        return sets
    joined = duplicates.components(int(sets.max()) + 1, sets[left[agree]], sets[right[agree]])
    return np.unique(joined[sets], return_inverse=True)[1]
