"""The default method: a weighted mean of four linear classifiers, two of which see almost nothing of the topic."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from wordprint.features.vocabulary import Vocabulary
from wordprint.runtime import progress
from wordprint.style.attribution.known import Known
from wordprint.style.attribution.methods.method import NOTHING, AttributionMethod, Pull, Scores, strongest
from wordprint.style.attribution.methods.proper_names import STAND_IN, Lexicon
from wordprint.style.attribution.methods.ridge import LeaveOutRidge
from wordprint.style.attribution.methods.views import PIECE_WORDS, VIEWS, FeatureView, fit_space, survey
from wordprint.style.passages import Passage

_ROWS = 400
_TEXTS_AT_ONCE = 200


class _Member:
    def __init__(self, view: FeatureView, pieces: Known, rows: Known) -> None:
        self.weight = view.weight
        self.space = fit_space(view, pieces)
        self.rows = self.space.vectors(rows.texts)
        self.ridge = LeaveOutRidge(self.rows @ self.rows.T, rows.authors, view.penalty)

    def blocks(self, texts: Sequence[Passage]) -> Iterator[np.ndarray]:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            yield self.space.vectors(texts[start : start + _TEXTS_AT_ONCE])


class ViewEnsemble(AttributionMethod):
    members = tuple(view.name for view in VIEWS)

    def __init__(self, known: Known) -> None:
        whole = known.joined()
        self._lexicon = Lexicon.of(whole)
        whole = replace(whole, texts=self._lexicon.mask(whole.texts))
        # All the text is used. In a large corpus a row is the mean of several pieces.
        words = max(PIECE_WORDS, int(whole.words.sum()) // _ROWS)
        sizes = np.clip(whole.words // 4, PIECE_WORDS, words)[whole.authors]
        self._rows = whole.split([text.pieces(size) for text, size in zip(whole.texts, sizes.tolist(), strict=True)])
        pieces = survey(whole)
        self._members = []
        for done, view in enumerate(VIEWS):
            progress.advance("Learning the candidates' styles", done, len(VIEWS))
            self._members.append(_Member(view, pieces, self._rows))

    def score(self, texts: Sequence[Passage], works: np.ndarray, authors: np.ndarray | None = None) -> Scores:
        scores = np.zeros((len(VIEWS), len(texts), len(self._rows.candidates)))
        strangers, texts = np.zeros(scores.shape[1:]), self._lexicon.mask(texts)
        for member, own in zip(self._members, scores, strict=True):
            kernel = np.vstack([block @ member.rows.T for block in member.blocks(texts)])
            for work in np.unique(works):
                solution = member.ridge.without(self._rows.works == work)
                own[works == work] = member.weight * solution.scores(kernel[works == work])
            for author in np.unique(authors) if authors is not None else ():
                solution = member.ridge.without(self._rows.authors == author)
                strangers[authors == author] += member.weight * solution.scores(kernel[authors == author])
                strangers[authors == author, author] = -np.inf
        return Scores(scores, strangers / len(VIEWS))

    def pulls(self, texts: Sequence[Passage], works: np.ndarray, pairs: np.ndarray, most: int) -> list[Pull]:
        """The terms of the difference between the two scores in the view of words, the one that people can read."""
        member = self._members[0]
        duals = {work: member.ridge.without(self._rows.works == work).dual for work in {NOTHING, *works.tolist()}}
        weights = duals[NOTHING].T.astype(np.float32) @ member.rows
        found = []
        for row, vector in enumerate(vector for block in member.blocks(self._lexicon.mask(texts)) for vector in block):
            first, second = pairs[row]
            if works[row] == NOTHING:
                terms = vector * (weights[first] - weights[second])
            else:
                dual = duals[works[row]]
                terms = vector * ((dual[:, first] - dual[:, second]).astype(np.float32) @ member.rows)
            found.append((columns := strongest(terms, 2 * most), terms[columns]))
        used = np.unique(np.concatenate([columns for columns, _ in found]))
        names = dict(zip(used.tolist(), member.space.names(used), strict=True))
        ngrams, keys = member.space.vocabulary.ngrams, member.space.vocabulary.keys
        pulls = []
        for columns, terms in found:
            # A stand-in for a name is not in the user's text.
            shown = np.flatnonzero([STAND_IN.lower() not in re.split(r"\W", names[x]) for x in columns.tolist()])[:most]
            spelled = [names[column] for column in columns[shown].tolist()]
            pulls.append(Pull(spelled, Vocabulary(ngrams, keys[columns[shown]]), terms[shown]))
        return pulls
