"""The size of a training report, and what it adds to the time of `wordprint train`.

python -m benchmarks.reports DATA_DIR
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import WORDPRINT, process
from benchmarks.pages import fill

CASES = (("banking77", "ngrams"), ("blog_posts", "fast"))
RUNS = 3
HEADER = ["Data", "Recipe", "Train, s", "With the report, s", "Ratio", "Page, MB", "Peak memory, with against without"]


def measure(data: Path, name: str, recipe: str, folder: Path, runs: int = RUNS) -> list[str]:
    page = folder / f"{name}.html"
    command = [*WORDPRINT, "train", data / name / "train.csv", "--recipe", recipe, "-o", folder / "model.wordprint"]
    # In turns, so that a change in the machine's load falls on both. The median drops a first run that compiles.
    plain, reported = zip(
        *((process(command), process([*command, "--report", page])) for _ in range(runs)), strict=True
    )
    without, along = (statistics.median(run.seconds for run in each) for each in (plain, reported))
    least, most = (statistics.median(run.peak_bytes for run in each) for each in (plain, reported))
    times = f"{without:.1f}", f"{along:.1f}", f"{along / without:.2f}"
    return [name, recipe, *times, f"{page.stat().st_size / 1e6:.2f}", f"{most / least:.2f}"]


def main(data: Path, runs: int = RUNS) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fill("reports", "cost", HEADER, [measure(data, *case, Path(folder), runs) for case in CASES])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
