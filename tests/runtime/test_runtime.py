import mmap
import os
from threading import get_ident

import numpy as np
import pytest

import wordprint
from wordprint.errors import SettingError
from wordprint.runtime import spill, threads
from wordprint.runtime.files import replacing


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, fault):
    (tmp_path / "kept").write_text("old")
    with pytest.raises(type(fault)), replacing(tmp_path / "kept") as draft:
        draft.write_text("half")
        raise fault
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "old")]


def test_tasks_keep_their_order_and_do_not_nest_threads():
    with threads.limit(3):
        assert threads.run(lambda item: (item, threads.count()), range(20)) == [(item, 1) for item in range(20)]


@pytest.mark.parametrize(("text", "size"), [("2GB", 2 * 10**9), ("1.5 GiB", 3 * 2**29), ("500m", 5 * 10**8)])
def test_sizes(text, size):
    assert spill.parse_size(text) == size


@pytest.mark.parametrize("text", ["2", "lots", "-1GB", "5MB"])
def test_bad_sizes_are_refused(text):
    with pytest.raises(SettingError):
        spill.parse_size(text)


def test_a_column_past_the_budget_is_on_disk_under_no_name(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", os.fspath(tmp_path))
    with spill.limit("100MB"):
        column = spill.Column(np.int64)
        for start in range(0, 3_000_000, 500_000):
            column.append(np.arange(start, start + 500_000))
        whole = column.finish()
    spill.release()
    assert not whole.flags.owndata
    assert isinstance(whole.base.obj, mmap.mmap)
    assert (whole == np.arange(3_000_000)).all()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("expected", [0, 600_000, 1_000_000, 1_300_000])
def test_a_column_is_whole_whatever_length_was_expected(expected):
    column = spill.Column(np.int64, expected)
    for piece in np.split(np.arange(1_000_000), 4):
        column.append(piece)
    np.testing.assert_array_equal(column.finish(), np.arange(1_000_000))


def test_a_stream_that_is_one_ahead_works_on_one_item_at_a_time():
    seen = []
    with threads.limit(4):
        idents = set(threads.stream(lambda item: seen.append(item) or get_ident(), range(200), ahead=1))
    assert (seen, len(idents)) == (list(range(200)), 1)


def test_a_spilled_model_is_the_same_model(tmp_path, saved_bytes):
    random = np.random.default_rng(0)
    numbers = random.zipf(1.1, (9000, 200)) % 5000 + np.arange(9000)[:, None] % 2
    words = np.array([f"word{chr(97 + number % 26)}{number}" for number in range(5001)], object)
    rows = [f"{' '.join(words[row]) if place != 7 else ''},{place % 2}\n" for place, row in enumerate(numbers)]
    (tmp_path / "large.csv").write_text("text,label\n" + "".join(rows))
    roomy, tight = (wordprint.train(tmp_path / "large.csv", recipe="fast", memory=size) for size in ("8GB", "100MB"))
    assert roomy.summary.estimate.accuracy > 0.9
    assert saved_bytes(roomy) == saved_bytes(tight)
