"""Jobs with every array on disk, a disk that fails, and budgets that cannot be kept."""

import gc
import gzip
import resource
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.sparse import load_npz

import wordprint
from wordprint import Corpus
from wordprint.cli.main import run
from wordprint.corpus.spilling import keep
from wordprint.errors import DataError
from wordprint.runtime import progress, spill, threads


def spill_everything(monkeypatch):
    monkeypatch.setattr(spill, "_ALWAYS_IN_MEMORY", 0)
    monkeypatch.setattr(spill, "_SHARE_FOR_ARRAYS", 0)


@pytest.fixture
def shards(tmp_path, monkeypatch):
    """Of three formats and column orders. One is empty, one has a label and a column of its own, and rows repeat."""
    monkeypatch.chdir(tmp_path)
    random, folder = np.random.default_rng(0), tmp_path / "shards"
    folder.mkdir()

    def rows(labels):
        words = [" ".join(random.choice(list("abcdefghij"), 12)) for _ in range(60)]
        return [(f"{label}ish {text}", label) for text, label in zip(words, labels * 60, strict=False)]

    first = "".join(f"{text},{label}\n" for text, label in rows(["cat", "dog"]))
    (folder / "a.csv").write_text(f"text,label\n{first},cat\nno label,\n{first.upper()[:300].rpartition(chr(10))[0]}\n")
    (folder / "b.csv").write_text("text,label\n")
    second = "".join(f"{label},{text}\n" for text, label in rows(["dog", "cat"]))
    (folder / "c.csv.gz").write_bytes(gzip.compress(f"label,text\n{second}".encode()))
    texts, labels = zip(*rows(["owl"]), strict=True)
    pq.write_table(pa.table({"remark": ["x" * 5000, None] * 30, "label": labels, "text": texts}), folder / "d.parquet")
    return folder


def test_results_are_the_same_with_everything_on_disk(shards, monkeypatch, saved_bytes):
    def results():
        model = wordprint.train(shards, recipe="fast", text="text")
        scored = model.evaluate(shards)
        assert run(["export", "shards", "--text", "text", "-o", "x.jsonl", "--split", "70/30"]) == 0
        assert run(["export", "shards", "--text", "text", "-o", "x.npz", "--recipe", "fast"]) == 0
        matrix = load_npz("x.npz")
        assert matrix.has_sorted_indices
        assert scored.accuracy > 0.9
        tables = [path.read_text() for path in sorted(shards.parent.glob("x.*.*"))]
        return saved_bytes(model), scored.log_loss, scored.corpus.table.to_pydict(), tables, matrix.toarray().tolist()

    in_memory = results()
    spill_everything(monkeypatch)
    assert results() == in_memory


def test_other_columns_go_to_disk_too(shards, monkeypatch):
    spill_everything(monkeypatch)
    gc.collect()
    before = pa.total_allocated_bytes()
    corpus = wordprint.read(shards, text="text")
    kept = keep(corpus, np.arange(len(corpus)) > 0)
    assert pa.total_allocated_bytes() - before < kept.table["remark"].nbytes / 2
    assert kept.table.to_pylist() == wordprint.read(shards, text="text").table.to_pylist()[1:]


def test_rows_are_kept_from_a_corpus_with_no_other_columns():
    corpus = Corpus(pa.table({"text": pa.array(["a", "b", "c"], pa.large_string()), "label": ["x", "y", "x"]}))
    assert keep(corpus, np.array([True, False, True])).texts == ["a", "c"]
    assert keep(corpus, np.zeros(3, bool)).texts == []


def test_a_missing_folder_is_named_and_not_passed_over(shards, monkeypatch, capsys):
    monkeypatch.setenv("TMPDIR", str(shards / "missing"))
    assert run(["export", "shards/a.csv", "-o", "small.csv"]) == 0
    spill_everything(monkeypatch)
    assert run(["export", "shards/a.csv", "-o", "large.csv"]) == 2
    assert "Set TMPDIR" in capsys.readouterr().err


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    spill_everything(monkeypatch)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(wordprint.errors.UnavailableError, match=f"{tmp_path.name}: .*Set TMPDIR"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
        try:
            spill.Column(np.uint8).append(np.zeros(200))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(("before", "during", "told"), [(50, 150, 0), (50, 300, 1), (900, 900, 0)])
def test_passing_the_budget_is_said_once(monkeypatch, before, during, told):
    said = []
    monkeypatch.setattr(spill, "_peak", lambda: before * 10**6)
    with progress.listening(SimpleNamespace(announce=said.append)), spill.limit("200MB"), spill.limit(None):
        monkeypatch.setattr(spill, "_peak", lambda: during * 10**6)
        spill.release()
    assert ["budget of 200 MB" in message for message in said] == [True] * told


@pytest.mark.parametrize(("size", "count"), [(0, 8), (150 * 10**6, 3), (10**10, 1)])
def test_large_tasks_get_fewer_threads(size, count):
    with threads.limit(8), spill.limit("1GB"), spill.threads_that_fit(size):
        assert threads.count() == count


def test_more_rows_than_a_container_can_hold_are_refused(shards, monkeypatch):
    (shards.parent / "memory.max").write_text("5000\n")
    monkeypatch.setattr(spill, "_CONTAINER_LIMITS", [shards.parent / "memory.max"])
    assert spill.budget() == 4000
    with pytest.raises(DataError, match="rows need at least"):
        wordprint.train(shards / "a.csv", recipe="fast")
