import re
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint import map_texts, read
from wordprint.errors import DataError, SettingError
from wordprint.style.distances import DISTANCES
from wordprint.style.mapping.projection import classical_mds
from wordprint.style.mapping.trees import LINKAGES, Branch, Tree, consensus

from ..authors import known

CORPUS = known()


def by_formula(name, f, g, z, y):
    n = len(f)
    return {
        "delta": np.abs(z - y).sum() / n,
        "argamon": np.sqrt(((z - y) ** 2).sum()) / n,
        "eder": sum(abs(z[i - 1] - y[i - 1]) * (n - i + 2) / n for i in range(1, n + 1)),
        "simple": np.abs(np.sqrt(f) - np.sqrt(g)).sum(),
        "wurzburg": 1 - z @ y / np.sqrt((z @ z) * (y @ y)),
        "cosine": 1 - f @ g / np.sqrt((f @ f) * (g @ g)),
        "minmax": 1 - np.minimum(f, g).sum() / np.maximum(f, g).sum(),
    }[name]


@pytest.mark.parametrize("name", DISTANCES)
def test_distances_follow_their_formulas(name):
    mapped = map_texts(CORPUS, distance=name, words=40)
    f = mapped.frequencies
    z = (f - f.mean(axis=0)) / f.std(axis=0, ddof=1)
    expected = [[by_formula(name, f[a], f[b], z[a], z[b]) for b in range(9)] for a in range(9)]
    assert mapped.distances == pytest.approx(np.array(expected), abs=1e-12)
    assert all(text.label == text.nearest_label for text in mapped.texts)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.text("abÉé '1-", max_size=30), min_size=2, max_size=4), st.sampled_from([0, 50, 100]))
def test_frequencies_are_percentages_of_all_runs_of_letters(texts, culling):
    texts = [f"{text} x y" for text in texts]
    counts = [Counter(re.findall("[abéxy]+", text.lower())) for text in texts]
    overall = sum(counts, Counter())
    kept = [word for word in overall if 100 * sum(word in each for each in counts) >= culling * len(texts)]
    words = sorted(kept, key=lambda word: (-overall[word], word))[:4]
    mapped = map_texts(texts, words=4, culling=culling)
    assert list(mapped.words) == words and np.isfinite(mapped.distances).all()
    assert mapped.frequencies == pytest.approx(
        np.array([[100 * x[word] / x.total() for word in words] for x in counts])
    )


def test_words_of_long_texts_are_spelled_whether_they_are_frequent_or_rare():
    mapped = map_texts(["Édition " + "žluť мир " * 9000, "мир žluť " * 9000 + "Ωμέγα ωμέγα"], words=10)
    assert mapped.words == ("žluť", "мир", "ωμέγα", "édition")
    counts = mapped.frequencies * [[text.tokens / 100] for text in mapped.texts]
    assert counts == pytest.approx(np.array([[9000, 9000, 0, 1], [9000, 9000, 2, 0]]))


def test_character_ngrams():
    assert map_texts(["abab", "abc"], chars=2, words=2).words == ("ab", " a")


@pytest.mark.parametrize("linkage", LINKAGES)
def test_linkages_follow_the_formulas_of_lance_and_williams(linkage):
    mapped, power = map_texts(CORPUS, linkage=linkage), 2 if linkage == "ward.D2" else 1
    sizes = dict.fromkeys(range(9), 1)
    apart = {frozenset(pair): mapped.distances[pair] ** power for pair in combinations(sizes, 2)}
    for node, branch in enumerate(mapped.tree.branches, 9):
        pair = min(map(frozenset, combinations(sizes, 2)), key=apart.get)
        assert (set(branch.children), branch.height**power) == (pair, pytest.approx(apart[pair]))
        joined = np.array([sizes.pop(each) for each in pair])
        for other, size in sizes.items():
            both = np.array([apart[frozenset((each, other))] for each in pair])
            ward = ((joined + size) @ both - size * apart[pair]) / (joined.sum() + size)
            others = {"single": both.min(), "complete": both.max(), "average": np.average(both, weights=joined)}
            apart[frozenset((node, other))] = others.get(linkage, ward)
        sizes[node] = joined.sum()


@pytest.mark.parametrize("linkage", LINKAGES)
def test_equal_distances_give_a_whole_tree(linkage):
    tree = map_texts(list("abcdefghi"), linkage=linkage).tree
    assert sorted(tree.order) == list(range(9)) and tree.heights == sorted(tree.heights)


def test_consensus_keeps_the_majoritys_groups():
    def tree(*merges):
        return Tree(tuple("abcd"), tuple(Branch(pair, height) for height, pair in enumerate(merges, 1)))

    trees = [tree((0, 1), (2, 3), (4, 5)), tree((0, 1), (4, 2), (5, 3)), tree((0, 2), (1, 3), (4, 5))]
    assert consensus(trees).newick() == "((a,b)0.67,c,d)1.00;"
    assert consensus(trees, 0.9).newick() == "(a,b,c,d)1.00;"


def test_newick_quotes_what_needs_it():
    tree = Tree(("a", "O'Neil (1), b", "c_d"), (Branch((0, 1), 1.0), Branch((2, 3), 2.5)))
    assert tree.newick() == "('c_d':2.5,(a:1,'O''Neil (1), b':1):1.5);"


def test_projections_keep_what_a_plane_can():
    points = np.random.default_rng(0).normal(size=(6, 2))
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    found = classical_mds(apart).points
    assert np.linalg.norm(found[:, None] - found, axis=2) == pytest.approx(apart)
    mapped = map_texts(CORPUS, words=30)
    variances = np.linalg.eigvalsh(np.corrcoef(mapped.frequencies.T))[::-1][:2]
    assert mapped.pca.explained == pytest.approx(variances / 30)
    assert mapped.pca.points.var(axis=0, ddof=1) == pytest.approx(variances)


def test_samples():
    plain = map_texts(CORPUS, sample=250)
    assert plain.ids[:3] == ["1#1", "1#2", "2#1"] and {text.tokens for text in plain.texts} == {250}
    first, again, other = (map_texts(CORPUS, sample=250, random=3, seed=seed) for seed in (1, 1, 2))
    assert len(first.texts) == 27 and {text.tokens for text in first.texts} == {250}
    assert (first.distances == again.distances).all() and (first.distances != other.distances).any()


def test_an_empty_text_is_left_out_and_repeated_ids_are_told_apart():
    mapped = map_texts(read({"id": ["a", "a", "b", "id"], "text": [*CORPUS.texts[:2], "", CORPUS.texts[2]]}))
    assert mapped.table().column_names == ["(id)", "a", "a (2)", "id"] and "no words: b." in mapped.notes[0]


@pytest.mark.parametrize(
    ("data", "chosen", "message"),
    [
        (["one text"], {}, "two texts"),
        (["a b", "c d"], {"culling": 100}, "Lower culling="),
        (CORPUS, {"sample": 1}, "limit of 2,000"),
        (CORPUS, {"random": 2}, "sample="),
        (CORPUS, {"linkage": "ward"}, "ward.D2"),
    ],
)
def test_refusals(data, chosen, message):
    with pytest.raises((DataError, SettingError), match=message):
        map_texts(data, **chosen)
