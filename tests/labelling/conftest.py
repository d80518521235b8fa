import csv
import json
import signal
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from ..serve.clients import running


def write_rows(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True)
class Pile:
    """Unlabelled texts, a codebook that describes their topics, and the true label of each id."""

    data: Path
    codebook: Path
    answers: Path
    truth: dict
    encoder: Path

    @property
    def flags(self):
        return [self.data, "--codebook", self.codebook, "--encoder", self.encoder, "--threads", "1"]

    @contextmanager
    def page(self, *flags, token=""):
        program = ("-m", "wordprint", "label", "--port", "0", "--no-browser")
        with running(*self.flags, *flags, token=token, program=program) as server:
            yield server


@pytest.fixture
def pile(tmp_path, toy_encoder):
    made = toy_encoder.texts(150)
    ids = [f"{row:04}" for row in range(150)]
    data = write_rows(tmp_path / "pile.csv", ["id", "text"], zip(ids, made.texts, strict=True))
    described = [(name, " ".join(toy_encoder.words[2700 + at :: 3][:5])) for at, name in enumerate("abc")]
    codebook = write_rows(tmp_path / "codebook.csv", ["label", "description"], described)
    truth = dict(zip(ids, made.labels, strict=True))
    return Pile(data, codebook, tmp_path / "pile.answers.csv", truth, toy_encoder.folder)


def stop(server):
    """End the command as Ctrl-C does, and give what it printed."""
    server.process.send_signal(signal.SIGTERM)
    said = server.process.communicate(timeout=60)[0]
    assert server.process.returncode == 0, said
    return said


def answer(server, state, labels, tab="first"):
    return server.request("POST", "/answer", json.dumps(state["row"] | {"tab": tab, "labels": labels}))
