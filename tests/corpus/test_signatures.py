"""The kernels behind duplicates, against plain Python."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.corpus import signatures
from wordprint.corpus.signatures import BINS, OWN
from wordprint.text import buffers

quick = settings(derandomize=True, max_examples=60, deadline=None)


@quick
@given(st.text("ab é\n\t", max_size=40))
def test_fingerprints_are_those_that_saved_models_hold(text):
    data = bytes(max(byte, 32) for byte in text.strip().encode())
    state = len(data)
    for first in range(0, len(data), 8):
        state = ((state << 23 | state >> 41) ^ int.from_bytes(data[first : first + 8])) * 0x9E3779B97F4A7C15 % 2**64
        state ^= state >> 32
    assert signatures.fingerprints(buffers.from_strings([text])).tolist() == [state]


@quick
@given(st.lists(st.text("abcD", min_size=1, max_size=4), min_size=1, max_size=70))
def test_an_empty_bin_borrows_from_the_first_filled_one_on_its_way(words):
    plain = buffers.from_strings([" ".join(words)])
    lowest = {run % BINS: run for run in reversed(signatures.distinct_runs(plain)[0].tolist())}
    expected = []
    for place in range(BINS):
        source = next(each for turn in range(BINS) if (each := (place + turn * (2 * place + 1)) % BINS) in lowest)
        expected.append((lowest[source] >> 10 << 2 | 1 + OWN * (source == place)) % 2**16)
    beyond_ascii = buffers.from_strings(["\u00a0".join(words)])
    for texts in (plain, beyond_ascii):
        np.testing.assert_array_equal(signatures.sketch(texts)[1], [expected])
