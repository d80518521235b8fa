"""A scholar's say in what counts as style: her own words, stop words, lemmas, and no dialogue or punctuation.

The controls rewrite the texts, so every method obeys them without knowing of them. `select` takes the dialogue out of a
corpus. `apply` then works word for word, so that lengths, places and the totals behind percentages stay as they were.
"""

import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import regex

from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError, SettingError
from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.runtime import threads
from wordprint.runtime.wording import listed, option
from wordprint.style import passages
from wordprint.style.cautions import Caution
from wordprint.style.frequencies import HIDDEN, MOST_WORDS
from wordprint.style.frequency_files import read_frequencies
from wordprint.style.passages import CASED_WORDS, WORDS, Passage
from wordprint.text import buffers, cleaning, english
from wordprint.text.decode import decode_document

KEYWORDS = ("word_list", "stop_words", "lemmas", "no_dialogue", "no_punctuation")
_MOST_LIST_BYTES = 10_000_000
_ONE_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_NO_WORDS = regex.compile(r"[\p{P}\p{S}\p{Nd}]+")
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]+")


@dataclass(frozen=True)
class Controls:
    """The keywords that `attribute`, `map_texts` and `contrast` share, with the lists read."""

    word_list: tuple[str, ...] = ()
    """Count only these words, and so no punctuation or numbers either."""
    stop_words: tuple[str, ...] = ()
    """Count none of these words."""
    lemmas: str | None = None
    """Count each word as its dictionary form in this language, such as `en`."""
    no_dialogue: bool = False
    no_punctuation: bool = False
    files: dict[str, Path] = field(default_factory=dict)
    """The file of each list that came from one, for the case record."""
    notes: tuple[str, ...] = ()

    @property
    def given(self) -> dict[str, Any]:
        """The controls that are in use, as keywords."""
        return {name: getattr(self, name) for name in KEYWORDS if getattr(self, name)}

    @cached_property
    def counted(self) -> tuple[str, ...]:
        """The word list as it is counted: as lemmas if the texts are, and without the stop words."""
        return tuple(word for word in dict.fromkeys(map(self._lemma, self.word_list)) if word not in self.stop_words)

    def first(self, words: int | None) -> "Controls":
        """The same controls, with the word list cut to its first `words`, as stylo cuts it."""
        if not self.word_list or not words:
            return self
        kept = set(self.counted[:words])
        return replace(self, word_list=tuple(word for word in self.word_list if self._lemma(word) in kept))

    def check_features(self, chars: int | None) -> None:
        if chars and self.word_list:
            raise SettingError(f"{option('word_list')} lists words, but {option('chars')} counts characters. Keep one.")

    def select(self, corpus: Corpus) -> Corpus:
        """The corpus without its dialogue, if that is to be left out, and with a note of how much went."""
        if not self.no_dialogue:
            return corpus
        from wordprint.style.dialogue import narration

        texts = buffers.stored(map(cleaning.each(narration), buffers.chunks(corpus.table["text"])))
        before, after = buffers.lengths(corpus.table["text"]), buffers.lengths(texts)
        share = f"{1 - after.sum() / max(before.sum(), 1):.0%}"
        notes = [Caution(*(f"Left out as dialogue: {share} of {name}." for name in (corpus.origin.name, "an input")))]
        if whole := [id_ for id_, same in zip(corpus.ids, before == after, strict=True) if same]:
            notes.append(Caution.listing("Kept whole, with no marks of dialogue", whole, 5))
        return corpus.with_column("text", texts).with_notes(*notes)

    def rewrite(self, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        """The texts with lemmas for words, `HIDDEN` for each word that is not to count, and maybe no punctuation."""
        if self.word_list or self.no_punctuation:
            unwanted = _NO_WORDS if self.word_list else _PUNCTUATION
            texts = buffers.stored(map(cleaning.each(partial(unwanted.sub, " ")), buffers.chunks(texts)))
        if not (self.word_list or self.stop_words or self.lemmas):
            return texts
        return buffers.stored(threads.stream(lambda chunk: _swap_words(chunk, self._swap), buffers.chunks(texts)))

    def apply(self, texts: Sequence[Passage]) -> list[Passage]:
        """`rewrite` for passages."""
        if self.given.keys() <= {"no_dialogue"}:
            return list(texts)
        return passages.passages(self.rewrite(passages.as_texts(texts)))

    def unused(self, texts: Sequence[Passage]) -> list[str]:
        """A note on the listed words that none of these rewritten texts has, if there are any."""
        if not self.word_list:
            return []
        vocabulary = Vocabulary(WORDS, WORDS.find(buffers.from_strings(self.counted)).keys)
        found = np.zeros(len(vocabulary.keys) + 1, bool)
        for chunk in buffers.chunks(passages.as_texts(texts)):
            found[vocabulary.columns(WORDS.find(chunk).keys)] = True
        return self.missing(compress(self.counted, found), "the texts lack")

    def missing(self, found: Iterable[str], why: str) -> list[str]:
        """A note on the listed words that are not among those `found`, if there are any."""
        present = set(found)
        if not (missing := [word for word in self.counted if word not in present]):
            return []
        start = f"Of the word list, {why} {len(missing):,}"
        return [Caution(f"{start}: {listed(missing, 8)}.", f"{start}.")]

    def _lemma(self, word: str) -> str:
        lemma = english.lemmatizer(self.lemmas)(word) if self.lemmas else word.lower()
        return lemma if _ONE_WORD.fullmatch(lemma) else word.lower()

    @cached_property
    def _swap(self) -> Callable[[str], str]:
        wanted, unwanted, known = set(self.counted), set(self.stop_words), {}

        def swap(word: str) -> str:
            if word not in known:
                lemma = self._lemma(word)
                if (wanted and lemma not in wanted) or not unwanted.isdisjoint((lemma, word.lower())):
                    known[word] = HIDDEN
                else:  # A capital stays, since it is how a name is recognised.
                    known[word] = word if lemma == word.lower() else lemma.title() if word[0].isupper() else lemma
            return known[word]

        return swap


def take_controls(keywords: dict[str, Any]) -> Controls:
    """Remove the controls from `keywords`, and return them checked, with their lists read. The others stay."""
    given = {name: value for name in KEYWORDS if (value := keywords.pop(name, None)) is not None}
    files: dict[str, Path] = {}
    notes: list[str] = []
    for name in ("word_list", "stop_words"):
        if isinstance(given.get(name), str | os.PathLike):
            files[name] = Path(given[name]).expanduser()
            given[name] = _read_list(files[name], name)
        if name in given:
            given[name] = _words(given[name], name, notes)
    if (language := given.get("lemmas")) is not None:
        if not language or not isinstance(language, str):
            raise SettingError(f"{option('lemmas')} needs the texts' language, as in {option('lemmas', 'en')}.")
        english.lemmatizer(language)
    controls = Controls(**given, files=files, notes=tuple(notes))
    if controls.word_list and not 2 <= (words := len(controls.counted)) <= MOST_WORDS:
        raise SettingError(f"{option('word_list')} must leave from 2 to {MOST_WORDS:,} words to count, not {words:,}.")
    return controls


def _read_list(path: Path, name: str) -> list[str]:
    """Words stand between spaces, commas or lines. As in stylo's wordlist.txt, a line with # first is a comment."""
    if not path.is_file():
        raise DataError(f"{path}: no such file. {option(name)} takes a text file with a word on each line.")
    if path.stat().st_size > _MOST_LIST_BYTES:
        raise DataError(f"{path} is over the limit of {_MOST_LIST_BYTES // 10**6} MB for a list. Check {option(name)}.")
    if table := read_frequencies(path, None):
        return table.words
    lines = decode_document(path.read_bytes(), str(path), None).split("\n")
    entries = " ".join(line for line in lines if not line.lstrip().startswith("#")).replace(",", " ").split()
    return [entry.strip('"') or entry for entry in entries]


def _words(entries: Iterable[str], name: str, notes: list[str]) -> tuple[str, ...]:
    """The entries, cut into words exactly as texts are."""
    typed = [unicodedata.normalize("NFC", str(entry)) for entry in entries]
    texts = cleaning.clean(buffers.from_strings(typed), ("typography",))
    found, raw = WORDS.find(texts, spans=True), [text.encode() for text in texts.to_pylist()]
    sizes = np.diff(found.starts)
    rows = np.repeat(np.arange(len(typed)), sizes).tolist()
    words = [WORDS.spell(raw[row], *span) for row, span in zip(rows, found.spans.tolist(), strict=True)]
    if not words:
        raise DataError(f"{option(name)} has no words. Put one on each line.")
    for odd, fate in ((sizes > 1, "count as several words each"), (sizes == 0, "are no words, and change nothing")):
        if odd.any():
            start = f"A word is a run of letters, so {odd.sum():,} of the entries of {option(name)} {fate}"
            notes.append(Caution(f"{start}: {listed([typed[row] for row in np.flatnonzero(odd)], 5)}.", f"{start}."))
    return tuple(dict.fromkeys(words))


def _swap_words(texts: pa.Array, swap: Callable[[str], str]) -> pa.Array:
    """The texts with each word swapped. Only the distinct words become Python strings."""
    found, (offsets, data) = CASED_WORDS.find(texts, spans=True), buffers.buffers(texts)
    spans = found.spans + np.repeat(offsets[:-1], np.diff(found.starts))[:, None]
    _, firsts, numbers = np.unique(found.keys, return_index=True, return_inverse=True)
    raw = data.tobytes()
    swapped = buffers.from_strings([swap(raw[start:stop].decode()) for start, stop in spans[firsts].tolist()])
    # The texts are cut at both ends of every word and of every text, and the pieces that are words are exchanged.
    cuts = np.union1d(spans, offsets)
    order = np.arange(len(cuts) - 1)
    order[np.searchsorted(cuts, spans[:, 0])] = len(order) + numbers
    ends, joined = buffers.buffers(pa.concat_arrays([buffers.from_buffers(cuts, data), swapped]).take(order))
    return buffers.from_buffers(ends[np.searchsorted(cuts, offsets)], joined)
