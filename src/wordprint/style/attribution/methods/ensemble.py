"""The default method: a weighted mean of six linear classifiers, three of which see almost nothing of the topic."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from wordprint.features.ngrams.vocabulary import Vocabulary
from wordprint.runtime import progress
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.method import (
    NO_WORK,
    AttributionMethod,
    CandidateScores,
    WordContributions,
    top_positive,
)
from wordprint.style.attribution.methods.proper_names import PLACEHOLDER, NameMask
from wordprint.style.attribution.methods.ridge import LeaveOutRidge
from wordprint.style.attribution.methods.views import PIECE_WORDS, FeatureView, fit_vectorizer, sample_pieces, views
from wordprint.style.frequencies import HIDDEN
from wordprint.style.passages import Passage

# No tuning of these constants is recorded, so take them as judgements.
_ROWS = 400
"""About the most training rows, since each view inverts a square matrix of them. An author gets four if text allows."""
_TEXTS_AT_ONCE = 200
_PENALTY = 0.05
"""The ridge penalty for rows of one piece. The mean of m pieces has 1 / m of their noise, and gets as much of it."""


class _Member:
    """One view, with its classifier."""

    def __init__(self, view: FeatureView, pieces: KnownTexts, rows: KnownTexts) -> None:
        self.view = view
        self.vectorizer = fit_vectorizer(view, pieces if view.sampled else rows)
        self.rows = self.vectorizer.vectors(rows.texts)
        pieces_a_row = max(rows.words.sum() / len(rows.texts) / PIECE_WORDS, 1)
        self.ridge = LeaveOutRidge(self.rows @ self.rows.T, rows.authors, _PENALTY / pieces_a_row)

    def blocks(self, texts: Sequence[Passage]) -> Iterator[np.ndarray]:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            yield self.vectorizer.vectors(texts[start : start + _TEXTS_AT_ONCE])


class ViewEnsemble(AttributionMethod):
    def __init__(self, known: KnownTexts, layout: bool = False) -> None:
        self.members = tuple(view.name for view in views(layout))
        whole = known.joined()
        self._name_mask = NameMask.fit(whole)
        whole = replace(whole, texts=self._name_mask.apply(whole.texts))
        # All the text is used. In a large corpus a row is the mean of several pieces.
        words = max(PIECE_WORDS, int(whole.words.sum()) // _ROWS)
        sizes = np.clip(whole.words // 4, PIECE_WORDS, words)[whole.authors]
        self._rows = whole.split([text.pieces(size) for text, size in zip(whole.texts, sizes.tolist(), strict=True)])
        pieces = sample_pieces(whole)
        self._members = []
        for done, view in enumerate(views(layout)):
            progress.advance("Learning the candidates' styles", done, len(self.members))
            self._members.append(_Member(view, pieces, self._rows))

    def score(self, texts: Sequence[Passage], works: np.ndarray, authors: np.ndarray | None = None) -> CandidateScores:
        scores = np.zeros((len(self.members), len(texts), len(self._rows.candidates)))
        without_author, texts = np.zeros(scores.shape), self._name_mask.apply(texts)
        for member, own, others in zip(self._members, scores, without_author, strict=True):
            kernel = np.vstack([block @ member.rows.T for block in member.blocks(texts)])
            for work in np.unique(works):
                solution = member.ridge.without(self._rows.works == work)
                own[works == work] = solution.scores(kernel[works == work])
            for author in np.unique(authors) if authors is not None else ():
                solution = member.ridge.without(self._rows.authors == author)
                others[authors == author] = solution.scores(kernel[authors == author])
                others[authors == author, author] = -np.inf
        return replace(
            self._weighted(scores), without_author=None if authors is None else self._weighted(without_author)
        )

    def _weighted(self, scores: np.ndarray) -> CandidateScores:
        pairs = [(member.view, own) for member, own in zip(self._members, scores, strict=True)]
        resemblance = [view.open_set_weight * own for view, own in pairs if view.open_set_weight]
        return CandidateScores(np.stack([view.weight * own for view, own in pairs]), np.sum(resemblance, axis=0))

    def contributions(
        self, texts: Sequence[Passage], works: np.ndarray, pairs: np.ndarray, most: int
    ) -> list[WordContributions]:
        """The terms of the difference between the two scores, in the view of words, which people can read."""
        member = self._members[0]
        duals = {work: member.ridge.without(self._rows.works == work).dual for work in {NO_WORK, *works.tolist()}}
        weights = duals[NO_WORK].T.astype(np.float32) @ member.rows
        found = []
        for row, vector in enumerate(chain.from_iterable(member.blocks(self._name_mask.apply(texts)))):
            first, second = pairs[row]
            if works[row] == NO_WORK:
                terms = vector * (weights[first] - weights[second])
            else:
                dual = duals[works[row]]
                terms = vector * ((dual[:, first] - dual[:, second]).astype(np.float32) @ member.rows)
            found.append((columns := top_positive(terms, 2 * most), terms[columns]))
        used = np.unique(np.concatenate([columns for columns, _ in found]))
        names = dict(zip(used.tolist(), member.vectorizer.names(used), strict=True))
        ngrams, keys = member.vectorizer.vocabulary.ngrams, member.vectorizer.vocabulary.keys
        contributions = []
        for columns, terms in found:
            # The placeholder of a name or of a hidden word is not in the user's text, so it is not shown.
            spellings = [names[column] for column in columns.tolist()]
            is_real = [PLACEHOLDER.lower() not in re.split(r"\W", name) and HIDDEN not in name for name in spellings]
            shown = np.flatnonzero(is_real)[:most]
            spelled = [names[column] for column in columns[shown].tolist()]
            contributions.append(WordContributions(spelled, Vocabulary(ngrams, keys[columns[shown]]), terms[shown]))
        return contributions
