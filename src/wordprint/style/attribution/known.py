"""The known texts of a case: who wrote each, and which of them are one work."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wordprint.corpus import duplicates
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.runtime.wording import listed, option
from wordprint.style import passages
from wordprint.style.cautions import Caution
from wordprint.style.passages import Passage
from wordprint.style.works.overlap import Shingles
from wordprint.style.works.titles import work_titles

# No tuning of these constants is recorded, so take them as judgements.
MOST_CANDIDATES = 500
MOST_WORKS = 500
"""With more works than this, each author's are joined into bundles, and a bundle is left out whole."""
FEWEST_WORDS = 20
"""A candidate needs this much known text."""


@dataclass(frozen=True, eq=False)
class KnownTexts:
    candidates: tuple[str, ...]
    texts: list[Passage]
    authors: np.ndarray
    """Each text's place among the candidates."""
    works: np.ndarray
    """A number for each text. Texts with one number are only ever left out together."""

    def joined(self) -> "KnownTexts":
        """One text for each work, or for each author's share of it."""
        rows = defaultdict(list)
        for text, author, work in zip(self.texts, self.authors.tolist(), self.works.tolist(), strict=True):
            rows[author, work].append(text)
        authors, works = np.array(list(rows)).T
        return KnownTexts(self.candidates, [passages.joined(parts) for parts in rows.values()], authors, works)

    def split(self, parts: Sequence[list[Passage]]) -> "KnownTexts":
        """The same authors and works, with each text replaced by its parts."""
        counts = [len(each) for each in parts]
        texts = [part for each in parts for part in each]
        return KnownTexts(self.candidates, texts, np.repeat(self.authors, counts), np.repeat(self.works, counts))

    def parts_as_works(self, count: int) -> "KnownTexts":
        """Cut each work into parts that count as works. They share a subject, so they give no fair error rate."""
        whole = self.joined()
        parts = whole.split([text.parts(min(count, len(text))) for text in whole.texts])
        return replace(parts, works=np.arange(len(parts.texts)))

    @property
    def words(self) -> np.ndarray:
        """Each candidate's number of words."""
        return np.bincount(self.authors, [len(text) for text in self.texts]).astype(int)

    @property
    def work_counts(self) -> np.ndarray:
        return np.bincount(np.unique(np.stack([self.authors, self.works]), axis=1)[0])

    def can_leave_out(self, work: int) -> bool:
        """Whether every candidate has some text outside this work."""
        return len(np.unique(self.authors[self.works != work])) == len(self.candidates)


@dataclass(frozen=True, eq=False)
class KnownCorpus:
    """The known texts, with what is needed to name them and to find their copies."""

    known: KnownTexts
    ids: list[str]
    shingles: Shingles
    notes: list[str]


def prepare_known(corpus: Corpus, typography: bool = False) -> KnownCorpus:
    name = corpus.origin.name
    if not corpus.has("label"):
        raise DataError(
            f"{name}: nothing says who wrote the known texts. Put each author's files in a folder, "
            f"name them Author_Title.txt, or choose a column with {option('label')}."
        )
    if corpus.multi_label:
        raise DataError(f"{name}: a known text must have one author. Leave out the texts that have several.")
    texts = passages.passages(passages.normalised_texts(corpus, typography))
    usable = np.array([bool(label and len(text)) for label, text in zip(corpus.labels, texts, strict=True)], bool)
    notes: list[str] = []
    if not usable.all():
        ids = corpus.take(np.flatnonzero(~usable)).ids
        notes.append(Caution.listing("Left out of the known texts, for having no author or no words", ids, 5))
        corpus, texts = corpus.take(np.flatnonzero(usable)), [texts[row] for row in np.flatnonzero(usable)]
    candidates = tuple(sorted(set(corpus.labels)))
    _check_candidates(name, candidates)
    place = {candidate: number for number, candidate in enumerate(candidates)}
    authors = np.array([place[label] for label in corpus.labels])
    shingles = Shingles.of(passages.as_texts(texts))
    known = KnownTexts(candidates, texts, authors, _bundle_works(_works(corpus, shingles, notes), authors, notes))
    if thin := [candidate for candidate, words in zip(candidates, known.words, strict=True) if words < FEWEST_WORDS]:
        raise DataError(
            f"{name}: too little known text, under {FEWEST_WORDS} words, by {listed(thin, 5)}. "
            "Add text, or leave the candidate out."
        )
    return KnownCorpus(known, corpus.ids, shingles, notes)


def _check_candidates(name: str, candidates: tuple[str, ...]) -> None:
    if len(candidates) < 2:
        found = f"only {candidates[0]}" if candidates else "none"
        raise DataError(f"{name}: attribution needs two candidates or more, and has {found}. For one, use verify.")
    if len(candidates) > MOST_CANDIDATES:
        raise DataError(
            f"{name}: {len(candidates):,} candidates are over the limit of {MOST_CANDIDATES}. Check {option('label')}."
        )


def _works(corpus: Corpus, shingles: Shingles, notes: list[str]) -> np.ndarray:
    """Texts are one work if they share a group, if their file names say so, or if one copies the other."""
    links = _link_to_first(corpus.groups)
    if corpus.origin.unit and corpus.has("document"):
        links = np.hstack([links, _link_to_first(corpus.table["document"].to_pylist())])
    stated = duplicates.components(len(corpus), *links)
    if corpus.origin.documents and corpus.origin.group == "document":
        links = np.hstack([links, _link_to_first(work_titles(corpus))])
    named = duplicates.components(len(corpus), *links)
    works = duplicates.components(len(corpus), *np.hstack([links, shingles.copies(shingles)]))
    ids = corpus.ids
    for before, after, reason in (
        (stated, named, f"by their names ({option('group', 'none')} turns this off)"),
        (named, works, "because their words overlap"),
    ):
        moved = np.flatnonzero((before != after) & (before == np.arange(len(corpus))))
        if pairs := [f"{ids[row]} with {ids[after[row]]}" for row in moved]:
            notes.append(Caution.listing(f"Counted as one work {reason}", pairs, 3))
    return np.unique(works, return_inverse=True)[1]


def _link_to_first(keys: Sequence[Hashable]) -> np.ndarray:
    """Pairs of each row and the first row that has its key, with shape (2, rows)."""
    first: dict[Hashable, int] = {}
    firsts = [row if key is None else first.setdefault(key, row) for row, key in enumerate(keys)]
    return np.array([range(len(keys)), firsts])


def _bundle_works(works: np.ndarray, authors: np.ndarray, notes: list[str]) -> np.ndarray:
    count = int(works.max()) + 1
    if count <= MOST_WORKS:
        return works
    each = max(MOST_WORKS // (int(authors.max()) + 1), 2)
    owners = authors[np.unique(works, return_index=True)[1]]
    bundles = np.empty(count, int)
    for author in np.unique(owners):
        own = np.flatnonzero(owners == author)
        bundles[own] = author * each + np.arange(len(own)) * each // len(own)
    notes.append(
        Caution(f"The {count:,} known works are joined into up to {each} bundles a candidate, each left out whole.")
    )
    return np.unique(bundles, return_inverse=True)[1][works]
