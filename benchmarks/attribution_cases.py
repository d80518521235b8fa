"""Attribution cases that are built from labelled corpora, and a plain rival to compare `attribute` with."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC

from wordprint import Corpus, read
from wordprint.features.ngrams.vocabulary import Counter, Ngrams
from wordprint.style.frequencies import fit_counts

STRANGER = "<UNK>"
_SEED = 18
"""The settings were chosen on other draws from the same corpora."""
_CASES, _CANDIDATES, _KNOWN, _ASKED = 6, 10, 7, 8
_BACKGROUND_AUTHORS, _BACKGROUND_WORDS = 10, 20_000


@dataclass(frozen=True)
class Case:
    known: Corpus
    asked: Corpus
    background: Corpus | None = None


def _corpus(rows: list[tuple[str, str]]) -> Corpus:
    return read([text for text, _ in rows], [label for _, label in rows])


def _by(keys: list[str], texts: list[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for key, text in zip(keys, texts, strict=True):
        found[key].append(text)
    return found


def _novels(data: Path) -> dict[str, list[str]]:
    corpus = read(data / "novels_en")
    return _by(corpus.labels, corpus.texts)


def _passage(novel: str, words: int, random: np.random.Generator) -> str:
    """So many words from a random place. Eight characters a word is always enough."""
    start = random.integers(len(novel) - 8 * words)
    return " ".join(novel[start : start + 8 * words].split(" ")[1 : words + 1])


def few_novelists(data: Path, candidates: int, cases: int) -> Iterator[Case]:
    """Two whole novels of each candidate are known. Passages of 3,000 words come from the third, and from strangers.

    The background is by ten further novelists. It holds nothing by a stranger whose passage is questioned.
    """
    novels, random = _novels(data), np.random.default_rng([_SEED, candidates])
    for _ in range(cases):
        names = random.permutation(sorted(novels)).tolist()
        books = {name: [novels[name][at] for at in random.permutation(3)] for name in names}
        own, others, strangers = (
            names[:candidates],
            names[-_BACKGROUND_AUTHORS:],
            names[candidates:-_BACKGROUND_AUTHORS],
        )
        asked = [(_passage(books[name][2], 3000, random), name) for name in own for _ in range(24 // candidates)]
        asked += [(_passage(book, 3000, random), STRANGER) for name in strangers for book in books[name]]
        yield Case(
            _corpus([(book, name) for name in own for book in books[name][:2]]),
            _corpus(asked),
            _corpus([(_passage(books[name][0], _BACKGROUND_WORDS, random), name) for name in others]),
        )


def closed_sets(data: Path) -> dict[str, list[Case]]:
    """Cases of PAN's shape, in which the questioned texts come from another novel or from later in a writer's file."""
    random, news, posts = np.random.default_rng(_SEED), read(data / "c50/test.csv"), read(data / "blog_posts/test.csv")
    blogs = [[text[:4500] for text in own if len(text) > 1500] for own in _by(posts.groups, posts.texts).values()]
    sources = {
        "Novels": [
            [_passage(books[at], 800, random) for at in (0, 1, 0, 1, 0, 1, 0, *[2] * _ASKED)]
            for books in _novels(data).values()
        ],
        "`c50`": list(_by(news.labels, news.texts).values()),
        "Blogs": [own for own in blogs if len(own) >= _KNOWN + _ASKED],
    }

    def draw(writers: list[list[str]]) -> Case:
        chosen = random.choice(len(writers), _CANDIDATES, replace=False)
        parts = slice(_KNOWN), slice(-_ASKED, None)
        return Case(*(_corpus([(text, f"writer {at}") for at in chosen for text in writers[at][x]]) for x in parts))

    return {name: [draw(writers) for _ in range(_CASES)] for name, writers in sources.items()}


def three_svms(case: Case) -> list[str]:
    """The summed scores of linear SVMs on max-abs-scaled n-grams: of characters, of words, and with letters masked."""
    labels, scores = np.array(case.known.labels), []
    for ngrams in Ngrams("char", (2, 5), False), Ngrams("word", (1, 2)), Ngrams("masked", (2, 6), False):
        vocabulary, known, _ = fit_counts(Counter(ngrams, 2), case.known.table["text"])
        asked, _ = vocabulary.count(case.asked.table["text"].combine_chunks())
        counts = [csr_matrix((each.values, each.indices, each.indptr), each.shape, float) for each in (known, asked)]
        scaler = make_pipeline(TfidfTransformer(sublinear_tf=True), MaxAbsScaler()).fit(counts[0])
        rows, texts = (scaler.transform(each).toarray() for each in counts)
        gram, across = rows @ rows.T, texts @ rows.T
        scores.append(
            [SVC(kernel="precomputed").fit(gram, labels == x).decision_function(across) for x in np.unique(labels)]
        )
    return np.unique(labels)[np.sum(scores, axis=0).argmax(axis=0)].tolist()
