"""The exact part of an explanation: linear members' terms, folded back from n-grams onto words.

A feature adds value * weight to the score. That is divided equally among its occurrences. An occurrence of a word
n-gram is divided equally among its words, and one of a character n-gram among its characters, spaces aside.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordprint.analysis.explain.words import Words
from wordprint.features.matrix import Sparse, sparse
from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.learners.linear.scorer import Linear, both_sides
from wordprint.model.ensemble import Ensemble, Member
from wordprint.text import buffers, cleaning

_KEPT_BYTES = 1 << 18  # Up to this size of text, the occurrences of its n-grams are kept in memory.


@dataclass(frozen=True, eq=False)
class Exact:
    members: frozenset[int]
    """The members that are accounted for."""
    words: np.ndarray
    """What they give each word of the original text."""
    pieces: np.ndarray
    """Their whole score for each piece."""
    constant: float
    """What belongs to no word, summed over the pieces: biases, and features that count by being absent."""


def _terms(member: Member, counts: dict[int, Sparse], direction: np.ndarray) -> list[tuple[int, Sparse]] | None:
    """For each block, its extractor, and value * weight by piece and n-gram. None if features mix n-grams."""
    assert isinstance(member.scorer, Linear)
    found, shift = [], 0
    for block in member.blocks:
        values = sparse(block.transform.apply(counts[block.extractor_index]))
        sources = block.transform.sources(values.indices)
        if (sources < 0).any():
            return None
        columns, places = np.unique(values.indices, return_inverse=True)
        pull = (member.scorer.weights_of(columns + shift).astype(float) * direction).sum(axis=1)
        terms = member.scale * values.values.astype(float) * pull[places]
        found.append(
            (block.extractor_index, Sparse(values.indptr, sources, terms, counts[block.extractor_index].width))
        )
        shift += values.width
    return found


def _over_ngrams(ensemble: Ensemble, member: Member) -> bool:
    extractors = [ensemble.extractors[block.extractor_index] for block in member.blocks]
    return isinstance(member.scorer, Linear) and all(isinstance(each.extractor, Vocabulary) for each in extractors)


def _rows(starts: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def _onto_words(
    vocabulary: Vocabulary, texts: pa.Array, words: Words, terms: list[tuple[float, Sparse]]
) -> tuple[np.ndarray, float]:
    """Each word's share of the terms, and the sum of those that lie in no word."""
    # A cell is one n-gram in one piece.
    width = len(vocabulary.keys)
    cells = np.concatenate([_rows(part.indptr) * width + part.indices for _, part in terms])
    cells, places = np.unique(cells, return_inverse=True)
    totals = np.bincount(places, np.concatenate([weight * part.values for weight, part in terms]), len(cells))
    if not len(cells) or not len(words):
        return np.zeros(len(words)), float(totals.sum())
    cell_of_column = np.zeros(width if len(texts) == 1 else 0, np.int32)
    if len(texts) == 1:
        cell_of_column[cells] = np.arange(len(cells))

    offsets, data = buffers.buffers(texts)
    characters = np.zeros(len(data) + 1, np.int32)
    np.cumsum(data & 0xC0 != 0x80, out=characters[1:])
    mass = _mass(words, vocabulary.ngrams.unit)
    before = np.append(0, np.cumsum(mass))

    def located() -> Iterator[tuple[np.ndarray, ...]]:
        """For some of the occurrences at a time: the cell, the first and last-plus-one character, and their mass."""
        for rows, keys, spans in vocabulary.ngrams.occurrences(texts):
            columns = vocabulary.columns(keys)
            known = columns >= 0
            rows, spans = rows[known], spans[known]
            wanted = rows * width + columns[known]
            if len(texts) == 1:
                cell = cell_of_column[wanted]
            else:
                cell = np.minimum(np.searchsorted(cells, wanted), len(cells) - 1)
            low, high = offsets[rows], offsets[rows + 1]
            first, last = (characters[np.clip(low + end, low, high)] + rows for end in spans.T)
            covered = before[last] - before[first]
            if (used := (cells[cell] == wanted) & (covered > 0)).any():
                yield cell[used], first[used], last[used], covered[used]

    # A long text's occurrences are found twice, since they would take hundreds of times its size to keep.
    kept = list(located()) if len(data) <= _KEPT_BYTES else None
    occurrences, steps = np.zeros(len(cells), np.int64), np.zeros(len(before))
    for cell, *_ in kept or located():
        np.add.at(occurrences, cell, 1)
    for cell, first, last, covered in kept or located():
        density = totals[cell] / occurrences[cell] / covered
        np.add.at(steps, first, density)
        np.subtract.at(steps, last, density)
    by_character = np.cumsum(steps, out=steps)[:-1]
    by_character *= mass
    return np.add.reduceat(by_character, words.starts), float(totals[occurrences == 0].sum())


def _mass(words: Words, unit: str) -> np.ndarray:
    """How strong a claim each character has on an n-gram that covers it."""
    sizes = words.ends - words.starts
    claims = np.ones(len(words)) if unit in ("char", "masked") else 1 / sizes
    if unit == "letters":
        claims *= [any(map(str.isalpha, word)) for word in words.spellings]
    mass = np.zeros(len(words.text))
    mass[np.arange(sizes.sum()) + np.repeat(words.ends - np.cumsum(sizes), sizes)] = np.repeat(claims, sizes)
    return mass


def exact(ensemble: Ensemble, pieces: pa.Array, original: Words, direction: np.ndarray) -> Exact:
    """The linear members' part of logits @ direction, for the pieces of one text."""
    linear = [number for number, member in enumerate(ensemble.members) if _over_ngrams(ensemble, member)]
    extractors = {
        block.extractor_index: ensemble.extractors[block.extractor_index]
        for at in linear
        for block in ensemble.members[at].blocks
    }
    cleaned = {steps: cleaning.clean(pieces, steps) for steps in dict.fromkeys(it.clean for it in extractors.values())}
    counts = {number: sparse(it.extractor.extract(cleaned[it.clean]).matrix) for number, it in extractors.items()}

    members, by_piece, constant = set(), np.zeros(len(pieces)), 0.0
    by_extractor: dict[int, list[tuple[float, Sparse]]] = {}
    for number in linear:
        member, weight = ensemble.members[number], float(ensemble.blend.weights[number])
        if (terms := _terms(member, counts, direction)) is None:
            continue
        assert isinstance(member.scorer, Linear)
        members.add(number)
        bias = weight * float((member.scale * both_sides(member.scorer.bias[None])[0] + member.offsets) @ direction)
        by_piece += bias
        constant += bias * len(pieces)
        for index, part in terms:
            by_extractor.setdefault(index, []).append((weight, part))
            by_piece += weight * np.bincount(_rows(part.indptr), part.values, len(pieces))

    by_word = np.zeros(len(original))
    for steps, texts in cleaned.items():
        strings = texts.to_pylist()
        words = original if strings == [original.text] else Words.of(strings)
        shares = np.zeros(len(words))
        for index in (number for number in by_extractor if extractors[number].clean == steps):
            vocabulary = extractors[index].extractor
            assert isinstance(vocabulary, Vocabulary)
            placed, unplaced = _onto_words(vocabulary, texts, words, by_extractor[index])
            shares += placed
            constant += unplaced
        if len(original):
            by_word += original.carry(shares, words, steps)
        else:
            constant += float(shares.sum())
    return Exact(frozenset(members), by_word, by_piece, constant)
