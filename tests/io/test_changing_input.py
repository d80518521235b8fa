"""A file that changes while it is read is an error, never a shorter table."""

import gzip
import json
import os
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wordprint import read
from wordprint.errors import DataError
from wordprint.io import limits
from wordprint.io.documents import scan as documents
from wordprint.runtime.progress import listening

TEXTS = [f"text number {number * 7919 % 10007:05}" for number in range(3000)]
CSV = "text,label\n" + "".join(f"{text},a\n" for text in TEXTS)


def archive(path):
    with zipfile.ZipFile(path, "w") as file:
        for text in TEXTS[:300]:
            file.writestr(f"{text}.txt", text)


WRITERS = {
    "t.csv": lambda path: path.write_text(CSV),
    "t.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "t.jsonl": lambda path: path.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS)),
    "t.txt": lambda path: path.write_text("\n".join(TEXTS)),
    "t.ft": lambda path: path.write_text("".join(f"__label__a {text}\n" for text in TEXTS)),
    "t.parquet": lambda path: pq.write_table(pa.table({"text": TEXTS}), path, row_group_size=100),
    "t.zip": archive,
}


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def rewrite(path):
    path.write_bytes(path.read_bytes().replace(b"number", b"NUMBER"))


class AfterFirstBatch:
    """A progress listener that does something once reading is under way."""

    def __init__(self, action):
        self.actions = [action]

    def advance(self, stage, done, total):
        if done and self.actions:
            self.actions.pop()()


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(documents, "_BATCH_BYTES", 1000)


@pytest.mark.parametrize("change", [cut, rewrite])
@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_changes(tmp_path, name, change):
    WRITERS[name](path := tmp_path / name)
    os.utime(path, (0, 0))
    with (
        listening(AfterFirstBatch(lambda: change(path))),
        pytest.raises(DataError, match=f"{name} changed while it was being read"),
    ):
        read(path)


@pytest.mark.parametrize("extension", ["csv", "txt"])
def test_a_file_of_a_folder_that_is_removed_before_its_turn(tmp_path, extension):
    for name in "abc":
        (tmp_path / f"{name}.{extension}").write_text(CSV)
    with (
        listening(AfterFirstBatch((tmp_path / f"c.{extension}").unlink)),
        pytest.raises(DataError, match=rf"c\.{extension} changed while it was being read"),
    ):
        read(tmp_path)
