"""How soon the labelling page shows a text, and its memory: python -m benchmarks.labelling_page DATA_DIR

The pools are made of banking77's training texts, with a number added to each copy so that no two are equal. A script
stands in for the person: it answers with the true label, a few times a second, while the model learns.
"""

import csv
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import psutil

from benchmarks import sets
from benchmarks.measure import WORDPRINT
from benchmarks.pages import fill

POOLS = (10_000, 1_000_000)
SECONDS, PAUSE = 40, 0.3
"""How long the script labels each pool, and how long it takes over a text."""


def post(url: str, **fields: Any) -> dict[str, Any]:
    body = json.dumps(fields | {"tab": "benchmark"}).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def measure(data: Path, size: int) -> list[str]:
    """One row of the table. Times run from the start of the command, and from sending an answer to having a text."""
    rows = sets.rows(data / "banking77" / "train.csv")
    with tempfile.TemporaryDirectory() as folder:
        pool, codebook = Path(folder, "pool.csv"), Path(folder, "names.txt")
        with pool.open("w", newline="", encoding="utf-8") as file:
            copies = (divmod(row, len(rows.texts)) for row in range(size))
            csv.writer(file).writerows([["text"], *([f"{rows.texts[at]} {copy or ''}"] for copy, at in copies)])
        codebook.write_text("\n".join(sorted(set(rows.labels))))
        command = [*WORDPRINT, "label", str(pool), "--codebook", str(codebook), "--port", "0", "--no-browser"]
        start, waits, suggestion, peak = time.perf_counter(), [], None, 0
        with subprocess.Popen(command, env=os.environ | {"WORDPRINT_TOKEN": ""}, stderr=subprocess.PIPE) as server:
            try:
                url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line.decode())))
                row = post(f"{url}/show")["row"]
                first = time.perf_counter() - start
                while time.perf_counter() < start + first + SECONDS:
                    time.sleep(PAUSE)
                    sent = time.perf_counter()
                    row = post(f"{url}/answer", **row, labels=[rows.labels[row["position"] % len(rows.labels)]])["row"]
                    waits.append(time.perf_counter() - sent)
                    suggestion = suggestion or (row["suggested"] and time.perf_counter() - start)
                    peak = max(peak, peak_memory(server.pid))
            finally:
                server.kill()
    waited = [f"{seconds:.3f}" for seconds in (statistics.median(waits), max(waits))]
    return [f"{size:,}", f"{first:.1f}", f"{suggestion:.1f}" if suggestion else "None", *waited, f"{peak / 1e9:.2f}"]


def peak_memory(pid: int) -> int:
    """Linux keeps the highest resident size. Elsewhere the present one has to do."""
    if sys.platform != "linux":
        return psutil.Process(pid).memory_info().rss
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def main(data: str) -> None:
    header = ["Texts", "First text, s", "First suggestion, s", "Next text, median s", "Slowest, s", "Peak memory, GB"]
    fill("labelling_page", "page", header, [measure(Path(data), size) for size in POOLS])


if __name__ == "__main__":
    main(*sys.argv[1:])
