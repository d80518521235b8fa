"""Each method against a plain twin."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.style.passages import Passage
from wordprint.style.tokens import ngram_keys
from wordprint.style.verification.calibration import ScoredCase, calibrate, cllr
from wordprint.style.verification.results import strength
from wordprint.style.verification.scores import grammar
from wordprint.style.verification.scores.habits import Habits
from wordprint.style.verification.scores.impostors import Impostors
from wordprint.style.verification.scores.profiles import ProfileIndex, profile
from wordprint.style.verification.scores.reference import SCORES
from wordprint.style.verification.sides import Sides, excerpt, prepare
from wordprint.style.verification.sizes import SideSize, count_works, round_lengths
from wordprint.style.verification.sources.built_cases import Work, build_cases

from .writers import work

quick = settings(derandomize=True, deadline=None, max_examples=40)
tokens = st.lists(st.integers(0, 5), min_size=1, max_size=60)


def kneser_ney(training, context, token):
    """Order 3. The first tokens of a text have short contexts, and count at the order that they reach."""
    counts = Counter(tuple(training[max(at - 2, 0) : at + 1]) for at in range(len(training)))
    for order in (3, 2):
        counts.update([gram[1:] for gram in counts if len(gram) == order])
    probability = 1 / 256
    for back in range(len(context) + 1):
        before = tuple(context[len(context) - back :])
        if seen := [count for gram, count in counts.items() if gram[:-1] == before]:
            probability = (max(counts[(*before, token)] - 0.75, 0) + 0.75 * len(seen) * probability) / sum(seen)
    return probability


@quick
@given(tokens, tokens)
def test_language_model(training, text):
    expected = [kneser_ney(training, text[max(at - 2, 0) : at], token) for at, token in enumerate(text)]
    found = grammar.log_probabilities(np.array(training, np.uint64), np.array(text, np.uint64))
    assert 10**found == pytest.approx(expected)


@quick
@given(st.lists(tokens, min_size=1, max_size=4), tokens)
def test_similarities(indexed, asked):
    def roots(keys):
        return np.sqrt(np.bincount(keys, minlength=6) / len(keys))

    index = ProfileIndex([profile(np.array(keys, np.uint64)) for keys in indexed])
    found = index.similarities([profile(np.array(asked, np.uint64))])[0]
    assert found == pytest.approx([roots(keys) @ roots(asked) for keys in indexed], abs=1e-6)


def test_excluding_impostors_equals_fitting_without_them():
    pieces = [excerpt(work(author, 0)) for author in range(12)]
    sides, usable = ([excerpt(work(0, number))] for number in (1, 2)), np.arange(12) % 4 > 0
    known, questioned = sides

    def view(piece):
        return profile(ngram_keys(piece.tokens.keys, 2))

    excluded = Impostors(pieces, view).compare(known, questioned, usable)
    absent = Impostors([pieces[at] for at in np.flatnonzero(usable)], view).compare(known, questioned, np.ones(9, bool))
    assert vars(excluded) == pytest.approx(vars(absent))


@pytest.mark.parametrize("excluded", [0, 2])
def test_habits(excluded):
    authors = np.repeat(np.arange(12), 3)
    pieces = [excerpt(work(author, at)) for at, author in enumerate(authors)]
    sides, usable = [excerpt(work(50, number)) for number in (0, 1)], authors >= excluded
    closeness = np.random.default_rng(0).random((36, 36))
    found = Habits(pieces, lambda piece: profile(piece.tokens.keys), authors, closeness)

    counts = [Counter(piece.tokens.keys.tolist()) for piece in (*pieces, *sides)]
    holders = Counter(key for at in np.flatnonzero(usable) for key in counts[at])
    roots = np.sqrt([[each[key] / each.total() for key in holders if holders[key] > 1] for each in counts])
    mean, deviation = roots[:36][usable].mean(axis=0), roots[:36][usable].std(axis=0)
    standard = (roots - roots[:36].mean(axis=0)) / deviation
    by_author = [(a, b) for a in range(36) for b in range(a) if authors[a] == authors[b]]
    by_topic = [(a, b) for a in range(36) for b in np.argsort(-closeness[a] * (authors != authors[a]))[:3]]
    same, topic = (
        np.mean([standard[a] * standard[b] for a, b in pairs if usable[a] and usable[b]], axis=0)
        for pairs in (by_author, by_topic)
    )
    scale = np.sqrt((same - topic + usable.sum() ** -0.5).clip(0) / deviation)
    rows, direction = roots * scale, mean * scale / np.linalg.norm(mean * scale)
    rows -= np.outer(rows @ direction, direction)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = np.mean(rows[36] @ rows[37] / (rows[36:] @ rows[:36][usable].T).std(axis=1))
    assert found.compare(Sides(sides[:1], sides[1:]), usable) == pytest.approx(expected, rel=1e-3)


@quick
@given(st.text(max_size=80), st.integers(1, 20))
def test_a_side_is_shortened_to_exactly_its_limit(text, words):
    passage = excerpt(text)
    assert prepare([passage, passage], [excerpt("other")], (words, 1)).words == (min(2 * len(passage), words), 1)


def test_a_long_text_is_sampled_from_end_to_end():
    pieces = prepare([excerpt("early words " * 20_000 + "later words " * 20_000)], [excerpt("other")]).known
    assert [*map(len, pieces)] == [1000] * 10
    assert b"early" in bytes(pieces[0].utf8) and b"later" in bytes(pieces[-1].utf8)


MIDDLING = np.full(2, 0.5)


def scored(gap, authors, cases=400):
    random = np.random.default_rng(0)
    return [
        ScoredCase(
            str(at),
            same,
            (author, author if same else 1000 + at),
            (1, 1),
            np.full(len(SCORES), score),
            random.random((2, 4)),
            1.0,
            random.random(2),
        )
        for at in range(cases)
        for same, author in [(at % 4 == 0, at // 4 % authors)]
        for score in [random.normal(gap * same)]
    ]


def test_calibration_recovers_a_known_ratio_whatever_the_share_of_each_kind():
    calibrator = calibrate(scored(2, 500, 2000), "solved", False)
    for score in (0.5, 1.0, 1.5):  # ln LR = 2 score - 2 for unit normals at 0 and 2
        assert calibrator.steps(np.full(len(SCORES), score), MIDDLING)[1] == pytest.approx(
            (2 * score - 2) / np.log(10), abs=0.1
        )


@pytest.mark.parametrize("authors", [9, 99])
def test_perfect_separation_supports_no_more_than_the_number_of_authors(authors):
    calibrator = calibrate(scored(50, authors), "solved", False)
    high, higher = (calibrator.steps(np.full(len(SCORES), score), MIDDLING)[1] for score in (50, 5000))
    assert 0.6 < high < higher <= np.log10(authors + 1)


def test_few_authors_mean_more_doubt_and_smaller_ratios_however_many_cases_they_have():
    few, many = (calibrate(scored(3, authors), "solved", False).summary for authors in (5, 100))
    assert few.cllr > few.measured_cllr + 0.15 and many.measured_cllr < many.cllr < many.measured_cllr + 0.1
    assert few.bounds[1] < 0.8 < many.bounds[1]


def test_no_support_where_no_different_authors_are_as_close_in_topic():
    calibrator, scores = calibrate(scored(3, 100), "solved", False), np.full(len(SCORES), 6.0)
    usual, closer_than_any = (calibrator.steps(scores, topic)[2] for topic in (MIDDLING, np.ones(2)))
    assert usual > 1 and strength(closer_than_any) == "none"


def test_the_topic_check_tightens_if_held_out_strangers_get_too_much_support():
    """Two colleagues who write alike give most of the highest pairs, so a check fitted without them is too lax."""
    cases = scored(3, 20)
    strangers = [replace(case, on_topic=True) for case in cases if not case.same][:100]
    alike = [replace(case, authors=(0, 1), scores=np.full(len(SCORES), 4.0)) for case in strangers[:5]]
    alike += [replace(case, authors=(2, 3), scores=np.full(len(SCORES), 3.5)) for case in strangers[5:12]]
    calibrator = calibrate(cases + alike + strangers[12:], "solved", False)
    assert calibrator.summary.false_support_on_topic <= 0.1
    assert calibrator.strictness > calibrate(cases + strangers, "solved", False).strictness


def test_measures():
    same = np.array([True, True, False, False])
    assert cllr(np.zeros(4), same) == pytest.approx(1)
    assert cllr(np.log10([3, 3, 1 / 7, 1 / 7]), same) == pytest.approx(np.log2(4 / 3 * 8 / 7) / 2)
    assert [strength(x) for x in (0.2, -0.5, 1.5, -2.1)] == ["none", "weak", "moderate", "moderately strong"]


@quick
@given(
    st.lists(st.lists(st.integers(50, 900), min_size=2, max_size=6), min_size=5, max_size=25),
    st.tuples(*[st.builds(SideSize, st.integers(50, 3000), st.sampled_from([1, 2, 8]))] * 2),
)
def test_built_cases_keep_works_apart_and_within_the_sizes(lengths, sizes):
    def sample(words):
        return Work("", Passage(memoryview(b""), np.zeros(words + 1, int)))

    samples = {author: [*map(sample, own)] for author, own in enumerate(lengths)}
    built = build_cases(samples, sizes, 0)
    assert len({case.authors[0] for case in built}) >= min(len(lengths), 10)
    for case in built:
        assert case.same == (case.authors[0] == case.authors[1]) and set(case.known).isdisjoint(case.questioned)
        for side, size, author in zip((case.known, case.questioned), sizes, case.authors, strict=True):
            assert 1 <= len(side) <= size.works and set(side) <= {each.passage for each in samples[author]}


@quick
@given(st.tuples(st.integers(50, 10_000), st.integers(50, 10_000)))
def test_rounded_lengths_keep_their_product(words):
    assert 0.68 < np.prod(round_lengths(words)) / np.prod(words) < 1.42


def test_works_count_by_their_share_of_the_side():
    assert [count_works(enumerate([500] * works)) for works in (1, 2, 3, 4, 7)] == [1, 2, 2, 4, 8]
    assert count_works([("novel", 9000), ("postcard", 60)]) == count_works([("novel", 500)] * 9) == 1
