"""Which rows of mail belong together. Shared markup, signatures and quotes do not make two mails copies."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import islice, pairwise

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
    stock = _stock_phrases(new, strata)
    if stock.any():
        texts = (whole if is_stock else own for own, whole, is_stock in zip(new, wholes, stock, strict=True))
        sizes = map(len, buffers.chunks(new))
        new = buffers.stored(buffers.from_strings([text.as_py() for text in islice(texts, size)]) for size in sizes)
    found = duplicates.find(new, strata)
    return replace(found, sets=_with_threads(found.sets, wholes, strata))


def fingerprints(texts: pa.Array, is_mail: bool) -> np.ndarray:
    """Every fingerprint that training may have recorded for each text, as an array of readings by texts."""
    readings = ((), NEW_MESSAGE, WHOLE_MESSAGE) if is_mail else ((),)
    return np.stack([duplicates.fingerprints(cleaning.clean(texts, steps)) for steps in readings])


def _stock_phrases(new: pa.ChunkedArray, strata: np.ndarray) -> np.ndarray:
    prints = np.concatenate(threads.run(duplicates.fingerprints, list(buffers.chunks(new))))
    sets, labels = np.unique(prints, return_inverse=True)[1], int(strata.max()) + 1
    pairs, counts = np.unique(sets * labels + strata, return_counts=True)
    sizes, usual = np.bincount(sets), np.bincount(strata)[pairs % labels] / len(sets)
    telling = counts / sizes[pairs // labels] - usual >= _STOCK_GAIN * (1 - usual)
    return ((sizes >= _STOCK_ROWS) & (np.bincount(pairs // labels, telling) == 0))[sets]


def _with_threads(sets: np.ndarray, wholes: pa.ChunkedArray, strata: np.ndarray) -> np.ndarray:
    """Join the sets of rows that share a rare paragraph and a label, as a ticket and the replies that quote it do.

    Held out apart, one would give the other's label away. Where quotes say nothing of the label, they join nothing.
    """
    holders: dict[int, dict[int, int]] = defaultdict(dict)  # For each paragraph, a row of each set that has it.
    totals = np.bincount(strata)
    for row, text in enumerate(text for chunk in buffers.chunks(wholes) for text in chunk.to_pylist()):
        for paragraph in text.split("\n\n"):
            if len(letters := _NOT_LETTERS.sub("", paragraph)) >= _THREAD_LETTERS:
                holders[hash(letters)][sets[row]] = row
    pairs = {
        pair
        for rows in (list(each.values()) for each in holders.values())
        if 1 < len(rows) <= min(_THREAD_ROWS, _THREAD_SHARE * totals[strata[rows]].max())
        for pair in pairwise(rows)
    }
    left, right = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
    agree, chance = strata[left] == strata[right], totals[strata[left]] / len(sets)
    if agree.sum() - chance.sum() <= _BEYOND_CHANCE * np.sqrt((chance * (1 - chance)).sum()):
        return sets
    joined = duplicates.components(int(sets.max()) + 1, sets[left[agree]], sets[right[agree]])
    return np.unique(joined[sets], return_inverse=True)[1]
