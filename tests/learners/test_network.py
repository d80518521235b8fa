import pickle
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from wordprint.corpus.targets import Examples, Targets
from wordprint.errors import SettingError
from wordprint.features.matrix import sparse
from wordprint.learners.network import Network
from wordprint.learners.network.backpropagation import Layout
from wordprint.runtime import progress, threads

RANDOM = np.random.default_rng(0)
X = (RANDOM.random((200, 12)) < 0.5).astype(np.float32)
Y = (X[:, 0] != X[:, 1]).astype(np.int32)
EXAMPLES = Examples(Targets(("same", "differ"), Y), np.ones(200, np.float32), seed=3)
NOISE = replace(EXAMPLES, targets=Targets(("a", "b"), RANDOM.integers(2, size=200).astype(np.int32)))


def fit(network, examples=EXAMPLES, x=X):
    return next(network.fit(sparse(x), examples, [0]))


def flat(layers):
    return np.concatenate([array.ravel() for array in (*layers.weights, *layers.biases)])


class Listener:
    def __init__(self):
        self.epochs = []

    def advance(self, stage, done, total):
        self.epochs.append(done)

    def announce(self, message):
        pass


@pytest.mark.parametrize(("output", "loss"), [("softmax", "log"), ("sigmoid", "log"), ("sigmoid", "squared")])
def test_training_is_adam_on_the_numerical_gradient_of_the_objective(output, loss):
    shape, weights = Layout((12, 4, 3, 2)), np.random.default_rng(1).integers(1, 4, 200).astype(np.float32)

    def mean_loss(point):
        layers, biases = shape.layers(point)
        sums = X @ layers[0] + biases[0]
        for layer, bias in zip(layers[1:], biases[1:], strict=True):
            sums = np.maximum(sums, 0) @ layer + bias
        truth, p = np.eye(2)[Y], np.exp(sums)
        p /= p.sum(axis=1, keepdims=True) if output == "softmax" else 1 + p
        log = -truth * np.log(p) - (output == "sigmoid") * (1 - truth) * np.log(1 - p)
        return np.average((log if loss == "log" else (p - truth) ** 2).sum(axis=1), weights=weights)

    point = shape.xavier(np.random.default_rng([3, 0])).astype(float)
    mean, square, losses, lengths = 0, 0, [], []
    for step in range(1, 5):
        # From the left, since ReLU's slope at 0 is taken to be 0.
        slope = np.array([mean_loss(point) - mean_loss(point - 1e-7 * unit) for unit in np.eye(len(point))]) / 1e-7
        slope[: shape.weight_count] += 0.01 * point[: shape.weight_count]
        losses.append(mean_loss(point)), lengths.append(np.linalg.norm(slope))
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        point = point - 0.01 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    network = Network(hidden=(4, 3), output=output, loss=loss, rate=0.01, l2=0.01, epochs=4, batches=1)
    layers = fit(network, replace(EXAMPLES, weights=weights))
    np.testing.assert_allclose(flat(layers), point, atol=2e-3)
    np.testing.assert_allclose(layers.history.loss, losses, rtol=1e-3)
    np.testing.assert_allclose(layers.history.gradient, lengths, rtol=2e-2)


def test_it_learns_what_no_linear_model_can():
    layers = fit(Network(hidden=(16,), rate=0.03, epochs=30))
    assert (layers.scores(X).argmax(axis=1) == Y).all()
    assert (layers.history.accuracy[-1], layers.history.kept, len(layers.history.held_loss)) == (1, 30, 0)


def test_dead_units_are_those_that_no_row_switches_on():
    layers = fit(Network(hidden=(40,), rate=1e-9, epochs=1), x=X[:, :1])
    assert 0 < layers.history.dead[0] == pytest.approx((layers.weights[0] < 0).mean())


def test_early_stopping_keeps_the_best_epoch():
    network = Network(hidden=(64,), rate=0.03, epochs=200, patience=4)
    layers = fit(network, NOISE)
    history = layers.history
    assert len(history.loss) == history.kept + 4 == history.held_loss.argmin() + 5
    np.testing.assert_array_equal(flat(layers), flat(fit(replace(network, epochs=history.kept), NOISE)))


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    network = Network(hidden=(8,), epochs=9, patience=9, checkpoints=str(tmp_path / "state"))
    script = """
import os, pickle, signal, sys
from wordprint.runtime import progress
class Killer:
    def advance(self, stage, done, total):
        if done == 5:
            os.kill(os.getpid(), signal.SIGKILL)
    def announce(self, message):
        pass
network, x, examples = pickle.load(sys.stdin.buffer)
with progress.listening(Killer()):
    next(network.fit(x, examples, [0]))
"""
    whole = fit(replace(network, checkpoints=None))
    killed = subprocess.run([sys.executable, "-c", script], input=pickle.dumps((network, X, EXAMPLES)))
    assert killed.returncode == -signal.SIGKILL
    with progress.listening(listener := Listener()):
        resumed = fit(network)
    assert listener.epochs == [5, 6, 7, 8]
    np.testing.assert_array_equal(flat(resumed), flat(whole))
    np.testing.assert_array_equal(resumed.history.held_loss, whole.history.held_loss)


def test_a_checkpoint_serves_only_its_own_fit_and_only_if_sound(tmp_path):
    network = Network(hidden=(4,), epochs=2, checkpoints=str(tmp_path))
    first = fit(network)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:300])
    np.testing.assert_array_equal(flat(fit(network)), flat(first))
    fit(network, NOISE), fit(network, x=2 * X), fit(network, replace(EXAMPLES, seed=4)), fit(replace(network, l2=1))
    assert len(list(tmp_path.iterdir())) == 5


def test_a_fit_on_a_thread_stops_when_the_job_is_interrupted():
    def job(number):
        if not number:
            raise KeyboardInterrupt
        fit(Network(epochs=100_000))

    with threads.limit(2), progress.listening(listener := Listener()), pytest.raises(KeyboardInterrupt):
        threads.run(job, range(2))
    assert len(listener.epochs) < 10_000


def test_faults_name_the_setting():
    with pytest.raises(SettingError, match='output = "sigmoid"'):
        fit(Network(output="softmax"), replace(EXAMPLES, targets=Targets(("a", "b"), X[:, :2] > 0)))
    with pytest.raises(SettingError, match="limit is 50,000,000"):
        fit(Network(hidden=(10_000, 10_000)))
    with pytest.raises(SettingError, match="Lower its rate"):
        fit(Network(rate=1e30))
    for settings in ({"hidden": (0,)}, {"rate": 0}, {"batches": 0}, {"output": "softmax", "loss": "squared"}):
        with pytest.raises(SettingError):
            Network(**settings)
