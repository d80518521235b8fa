"""A cue for each label: how near a text's nouns come to the label's name in WordNet.

Training works out every noun's similarity to every label. The model carries that table, and so needs no WordNet.
"""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from wordprint.corpus.targets import Examples
from wordprint.errors import SettingError
from wordprint.features.block import Block, Extraction, Extractor, Features, FeatureSource
from wordprint.features.cues.label_words import PerLabel
from wordprint.features.cues.measures import TokenisedText
from wordprint.features.matrix import Sparse, stack
from wordprint.features.named_labels import label_number
from wordprint.features.ngrams.vocabulary import Ngrams, Vocabulary
from wordprint.text import buffers, english, wordnet
from wordprint.text.function_words import STOP_WORDS

MAX_LABELS = 500
_STEPS = 255  # A similarity is kept in a byte.


def _single_words(nouns: wordnet.Nouns) -> list[str]:
    return [noun for noun in nouns.senses if noun.isascii() and noun.isalpha()]


@dataclass(frozen=True, eq=False)
class KnownNouns(Extractor):
    """Counts of the words that are tagged as nouns, as typed and as lemmas, among those that WordNet has."""

    vocabulary: Vocabulary

    def count(self, texts: pa.Array) -> Sparse:
        lemma = english.lemmatizer("en")

        def nouns(text: TokenisedText) -> str:
            tagged = zip(text.heads, text.tags, strict=True)
            found = [word for word, tag in tagged if tag.startswith("NN") and word not in STOP_WORDS]
            return " ".join([*found, *map(lemma, found)])

        return self.vocabulary.count(buffers.from_strings([nouns(TokenisedText(text)) for text in texts.to_pylist()]))[
            0
        ]

    def extract(self, texts: pa.Array) -> Features:
        return Features(self.count(texts))


@dataclass(frozen=True)
class NounCounter(FeatureSource):
    folder: str

    def fit(self, texts: pa.ChunkedArray) -> Extraction:
        words, ngrams = _single_words(wordnet.nouns(self.folder)), Ngrams("token", (1, 1))
        known = KnownNouns(Vocabulary(ngrams, ngrams.find(buffers.from_strings(words)).keys))
        matrix = stack(map(known.count, buffers.chunks(texts)), len(words))
        return Extraction(known, Features(matrix), lambda columns: [words[at] for at in columns])


@dataclass(frozen=True, kw_only=True)
class WordNetBlock(Block):
    clean: tuple[str, ...] | None = ()
    """By default there is no cleaning, since WordNet has no stems."""
    words: dict[str, str] = field(default_factory=dict, hash=False)
    """The noun to use for a label whose name is not one."""
    folder: str = wordnet.DEFAULT_FOLDER

    @property
    def needs_labels(self) -> bool:
        return True

    @property
    def per_fold(self) -> bool:
        """It reads the labels' names, but never which row has which."""
        return self.min_max

    def source(self) -> NounCounter:
        return NounCounter(self.folder)

    def _nouns_for(self, label: str, name: str, nouns: wordnet.Nouns) -> list[str]:
        """The whole name if WordNet has it, or else those of its words that it has."""
        parts = re.findall(r"[^\W\d_]+", name.lower())
        if "_".join(parts) in nouns.senses:
            return ["_".join(parts)]
        lemma = english.lemmatizer("en")
        forms = [form for part in parts if part not in STOP_WORDS for form in (part, lemma(part))]
        if found := [form for form in dict.fromkeys(forms) if form in nouns.senses]:
            return found
        raise SettingError(
            f"WordNet has no noun in {name!r}. Give one for that label in the recipe's wordnet block, "
            f'as in words = {{ "{label}" = "music" }}.'
        )

    def fit(self, extraction: Extraction, examples: Examples) -> PerLabel:
        labels, nouns = examples.targets.labels, wordnet.nouns(self.folder)
        if len(labels) > MAX_LABELS:
            raise SettingError(f"a wordnet block takes up to {MAX_LABELS} labels, not {len(labels):,}. Remove it.")
        given = {label_number(label, labels, "words"): name for label, name in self.words.items()}
        senses = [nouns.senses[word] for word in _single_words(nouns)]
        starts, flat = np.cumsum([0, *map(len, senses[:-1])]), np.array([sense for own in senses for sense in own])
        table = np.empty((len(senses), len(labels)), np.uint8)
        for place, label in enumerate(labels):
            named = self._nouns_for(label, given.get(place, label), nouns)
            closeness = np.max([nouns.closeness(noun) for noun in named], axis=0)
            table[:, place] = np.rint(_STEPS * np.maximum.reduceat(closeness[flat], starts))
        return PerLabel(table, highest=True, unit=_STEPS)
