import csv
import json
import os
import pickle
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import wordprint

# No test reaches the network, or an encoder that happens to be on this machine.
_NO_ENCODERS = tempfile.TemporaryDirectory()
os.environ.update(HF_HUB_OFFLINE="1", HF_HOME=_NO_ENCODERS.name, HF_HUB_CACHE=_NO_ENCODERS.name)

TICKETS = Path(__file__).parent.parent / "examples" / "tickets.csv"


@dataclass(frozen=True)
class Labelled:
    texts: list
    labels: list
    path: Path | None = None


@pytest.fixture(scope="session")
def tickets():
    with TICKETS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return Labelled([row["text"] for row in rows], [row["label"] for row in rows], TICKETS)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """`shared(name, make)` calls `make` once in a run, however many workers there are. Its result must pickle."""
    own = tmp_path_factory.getbasetemp()
    folder = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def get(name, make):
        path = folder / f"{name}.pickle"
        with FileLock(folder / f"{name}.lock"):
            if not path.exists():
                path.write_bytes(pickle.dumps(make()))
        return pickle.loads(path.read_bytes())

    return get


@pytest.fixture(scope="session")
def ticket_model(tickets, shared):
    return shared("ticket_model", lambda: wordprint.train(tickets.path, recipe="ngrams"))


@pytest.fixture(scope="session")
def ticket_model_path(ticket_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tickets.wordprint"
    ticket_model.save(path)
    return path


@pytest.fixture
def saved_bytes(tmp_path_factory):
    """The bytes of the file that a model saves."""
    path = tmp_path_factory.mktemp("saved") / "model.wordprint"
    return lambda model: model.save(path) or path.read_bytes()


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return list(csv.DictReader(self.out.splitlines()))

    @property
    def words(self):
        """The output without its line wrapping."""
        return " ".join(self.out.split())


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder."""
    from wordprint.cli.main import run

    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return call


@dataclass(frozen=True)
class ToyEncoder:
    """A real ONNX encoder whose invented words each mean one of three topics, which their spelling hides."""

    folder: Path
    words: list
    vectors: np.ndarray

    def texts(self, count, start=0):
        """No word is used twice, so only the encoder can tell the topics apart."""
        rows = range(start, start + count)
        texts = [" ".join(self.words[row % 3 + 3 * (2 * row + place)] for place in range(2)) for row in rows]
        return Labelled(texts, ["abc"[row % 3] for row in rows])


@pytest.fixture(scope="session")
def toy_encoder(tmp_path_factory):
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("encoder")
    words = list(dict.fromkeys("".join(random.choice(list("bdfgklmnprstvaeiou"), 7)) for _ in range(3100)))[:3000]
    vectors = random.normal(0, 0.25, (len(words) + 1, 8)).astype(np.float32)
    vectors[np.arange(len(words)), np.arange(len(words)) % 3] += 1
    vectors[-1] = np.eye(8)[7]  # Any other word.
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "tokens", 8])],
        [numpy_helper.from_array(vectors, "table")],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), folder / "model.onnx"
    )
    vocabulary = {word: number for number, word in enumerate([*words, "[UNK]"])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return ToyEncoder(folder, words, vectors)
