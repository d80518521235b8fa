from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wordprint.cluster.connection import Cluster
from wordprint.cluster.matrix import Rows, Spread
from wordprint.cluster.svm import ClusterSvm
from wordprint.corpus.targets import Examples, Targets
from wordprint.features.matrix import sparse
from wordprint.learners.linear.svm import Svm


def spread(client, x, blocks):
    cluster, starts = Cluster(client), np.linspace(0, len(x), blocks + 1).astype(int)
    return Spread(cluster, [cluster.share(Rows(sparse(x[a:b]))) for a, b in pairwise(starts)], starts, x.shape[1])


@settings(derandomize=True, max_examples=3, deadline=None)
@given(st.integers(0, 99), st.sampled_from([2, 5]))
def test_it_finds_the_weights_that_coordinate_descent_converges_to(workers, seed, labels):
    random = np.random.default_rng(seed)
    x = (random.random((60, 20)) * (random.random((60, 20)) < 0.3)).astype(np.float32)
    targets = Targets(tuple("abcde"[:labels]), np.sort(random.integers(labels, size=60)).astype(np.int32))
    examples = Examples(targets, random.choice([0, 0.5, 2], 60).astype(np.float32))
    (ours,) = ClusterSvm().fit(spread(workers, x, 3), examples, [1])
    (theirs,) = Svm(passes=200).fit(x, examples, [1])
    assert np.allclose(ours.scores(x), theirs.scores(x), atol=0.02)


def test_a_sum_over_more_blocks_than_one_task_takes(workers):
    x = np.random.default_rng(0).random((150, 4)).astype(np.float32)
    matrix = spread(workers, x, 75)
    total = matrix.total(lambda block, _, factor: factor * block.to_scipy().sum(axis=0), matrix.blocks, 2)
    assert np.allclose(total, 2 * x.sum(axis=0), atol=1e-3)
