import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordprint
from wordprint import cluster


@pytest.fixture(scope="module")
def model(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.wordprint"
    wordprint.train(folder, recipe="fast").save(path)
    return path


def test_the_output_is_that_of_one_machine(workers, model, folder, rows, write, tmp_path, cli):
    with_ids = write(tmp_path / "ids.csv", [(f"0{at}", row[0]) for at, row in enumerate(rows)], ("id", "text"))
    (tmp_path / "lines.txt").write_text("\n".join(row[0] for row in rows))
    pq.write_table(pa.table({"text": [row[0] for row in rows]}), tmp_path / "a.parquet")
    for data in (folder, with_ids, "lines.txt", "a.parquet", folder / "part-0.csv"):
        call = ("predict", model, data, "--top", 2, "--min-precision", 0.9)
        there, here = cli(*call, "--cluster", workers.scheduler.address), cli(*call)
        assert (there.status, there.out) == (0, here.out), there.err


def test_one_large_file_is_read_by_both_workers(workers, model, rows, write, tmp_path):
    from distributed import get_task_stream

    with get_task_stream(workers) as stream:
        batches = list(cluster.predict_batches(wordprint.load(model), write(tmp_path / "a.csv", rows), workers))
    assert [name for batch in batches for name in batch.ids] == [str(at + 1) for at in range(len(rows))]
    assert len({task["worker"] for task in stream.data if task["key"].startswith("wordprint_read")}) == 2
