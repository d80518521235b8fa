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
    cluster, layout = Cluster(client), [np.arange(first, len(x), blocks) for first in range(blocks)]
    return Spread(cluster, [cluster.share(Rows(sparse(x[rows]))) for rows in layout], layout, x.shape[1])


@settings(derandomize=True, max_examples=3, deadline=None)
@given(st.integers(0, 99), st.sampled_from([2, 5]))
def test_it_finds_the_weights_that_coordinate_descent_converges_to(workers, seed, labels):
    random = np.random.default_rng(seed)
    x = (random.random((60, 20)) * (random.random((60, 20)) < 0.3)).astype(np.float32)
    targets = Targets(tuple("abcde"[:labels]), np.sort(random.integers(labels, size=60)).astype(np.int32))
    examples = Examples(targets, random.choice([0, 0.5, 2], 60).astype(np.float32))
    (ours,) = ClusterSvm(cost=0.2).fit(spread(workers, x, 3), examples, [0])
    (theirs,) = Svm(cost=0.2, passes=200).fit(x, examples, [0])
    assert np.allclose(ours.scores(x), theirs.scores(x), atol=0.02)


def test_a_sum_over_more_blocks_than_one_task_takes(workers):
    x = np.random.default_rng(0).random((150, 4)).astype(np.float32)
    assert np.allclose(spread(workers, x, 75).mean_squares(), np.square(x).mean(axis=0), atol=1e-4)


def test_a_high_cost_on_long_rows(workers):
    random = np.random.default_rng(0)
    x = random.poisson(3 / np.arange(1, 201) ** 0.5, (300, 200)).astype(np.float32)
    examples = Examples(Targets(("a", "b"), (x[:, 5] + x[:, 9] > x[:, 2]).astype(np.int32)), np.ones(300, np.float32))
    (ours,) = ClusterSvm(cost=1).fit(spread(workers, x, 3), examples, [0])
    (theirs,) = Svm(cost=1, passes=2000).fit(x, examples, [0])
    assert np.corrcoef(ours.weights[:, 0], theirs.weights[:, 0])[0, 1] > 0.97
