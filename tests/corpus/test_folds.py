import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.corpus import duplicates, folds

quick = settings(derandomize=True, max_examples=40, deadline=None)


def sets_of(texts):
    return duplicates.find(pa.chunked_array([texts], pa.large_string())).sets.tolist()


def essay(seed, words=200):
    random = np.random.default_rng(seed)
    return " ".join("".join(random.choice(list("abcdefgh"), 5)) for _ in range(words))


def test_equal_and_nearly_equal_texts_share_a_set():
    edited = essay(0).upper().replace(" ", ", ", 30) + " thanks for reading"
    first, near, other, padded, smile, frown, smile_again = sets_of(
        [essay(0), edited, essay(1), f" {essay(1)}\n", "🙂", "🙁", "🙂"]
    )
    assert first == near != other == padded
    assert smile == smile_again != frown


def test_texts_that_share_a_third_stay_apart():
    assert len(set(sets_of([f"{essay(0, 70)} {essay(seed, 140)}" for seed in range(1, 15)]))) == 14


def test_a_form_letter_does_not_make_the_corpus_one_set():
    assert len(set(sets_of([f"{essay(0)} {essay(seed, 3)}" for seed in range(1, 60)]))) == 59


@quick
@given(st.integers(0, 9999), st.integers(2, 6))
def test_no_group_and_no_duplicate_is_on_both_sides(seed, count):
    random = np.random.default_rng(seed)
    sets, groups = np.unique(random.integers(150, size=80), return_inverse=True)[1], random.integers(-1, 12, 80)
    parts = folds.assign_folds(folds.split_groups(sets, groups), random.integers(3, size=80), [1.0] * count, seed)
    for part in range(count):
        split = folds.hold_out(parts == part, sets)
        assert not set(sets[split.train]) & set(sets[split.held])
        assert set(groups[split.train]) & set(groups[split.held]) <= {-1}


@quick
@given(st.integers(0, 9999))
def test_single_rows_are_dealt_evenly_by_label(seed):
    strata = np.sort(np.random.default_rng(seed).integers(4, size=103))
    parts = folds.assign_folds(np.arange(103), strata, [1.0] * 5, seed)
    assert all(np.ptp(np.bincount(parts[strata == label], minlength=5)) <= 1 for label in range(4))


def test_groups_merge_for_shared_text_but_not_for_a_stray_line():
    groups = np.repeat([0, 1, 2], 10)
    sets = np.concatenate([np.arange(10), np.arange(10), [0], np.arange(10, 19)])
    bundles = folds.split_groups(sets, groups)
    assert bundles[0] == bundles[10] != bundles[20]


def test_the_latest_rows_are_held_out_less_repeats_of_the_past():
    sets = np.arange(20)
    sets[19] = 0
    split = folds.latest(np.arange(20.0), sets, sets)
    assert (split.train.tolist(), split.held.tolist()) == (list(range(16)), [16, 17, 18])
