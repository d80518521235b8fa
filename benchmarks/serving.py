"""The server under load: python -m benchmarks.serving DATA_DIR [--seconds 60] [--model FILE]"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

import wordprint
from benchmarks.measure import WORDPRINT
from benchmarks.pages import fill

CONNECTIONS, WARM_UP_SECONDS, LONG_TEXTS = 32, 2, 10_000

# Each connection sends its next request when the last is answered. wrk counts any status over 399 as an error.
_SCRIPT = """
local requests, sent = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("\\n%d %d %d %d %d\\n", summary.requests, summary.duration, latency:percentile(50),
    latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
end
"""


@contextmanager
def running(model: Path) -> Iterator[tuple[str, psutil.Process]]:
    command, env = [*WORDPRINT, "serve", str(model), "--port", "0"], os.environ | {"WORDPRINT_TOKEN": ""}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr for found in re.finditer(r"http://\S+", line))
            yield f"{url}/predict", psutil.Process(server.pid)
        finally:
            server.terminate()


@contextmanager
def long_requests(url: str, texts: list[str]) -> Iterator[None]:
    """One more client, which sends the largest batch there may be, again and again."""
    body = json.dumps({"texts": (texts * (LONG_TEXTS // len(texts) + 1))[:LONG_TEXTS]}).encode()
    request, stop = urllib.request.Request(url, body, {"Content-Type": "application/json"}), threading.Event()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send() -> None:
        while not stop.is_set():
            direct.open(request).read()

    client = threading.Thread(target=send)
    client.start()
    try:
        yield
        if not client.is_alive():
            raise RuntimeError("A long request failed.")
    finally:
        stop.set()
        client.join()


def load(url: str, server: psutil.Process, folder: Path, connections: int, seconds: int) -> list[str]:
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", folder / "load.lua", url, folder / "bodies"]
    before, memory = sum(server.cpu_times()[:2]), []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        while wrk.poll() is None:
            memory.append(server.memory_info().rss / 1e6)
            time.sleep(0.25)
        requests, microseconds, median, p99, errors = map(int, wrk.stdout.read().splitlines()[-1].split())
    cpu = (sum(server.cpu_times()[:2]) - before) / requests
    half = len(memory) // 2
    return [
        f"{seconds}",
        f"{requests / microseconds * 1e6:,.0f}",
        f"{median / 1000:.1f}",
        f"{p99 / 1000:.1f}",
        f"{errors}",
        f"{cpu * 1000:.2f}",
        f"{max(memory[:half]):.0f}, {max(memory[half:]):.0f}",
    ]


def main(data: Path, seconds: int = 60, model: Path | None = None) -> None:
    if not shutil.which("wrk"):
        sys.exit("This benchmark needs the load generator wrk on PATH.")
    texts, brief = wordprint.read(data / "banking77" / "test.csv").texts, max(seconds // 4, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "load.lua").write_text(_SCRIPT)
        (folder / "bodies").write_text("".join(json.dumps({"texts": [text]}) + "\n" for text in texts))
        if model is None:
            model = folder / "banking77.wordprint"
            wordprint.train(data / "banking77" / "train.csv", recipe="ngrams").save(model)
        with running(model) as (url, server):
            load(url, server, folder, CONNECTIONS, WARM_UP_SECONDS)
            rows = [
                [f"{CONNECTIONS} connections", *load(url, server, folder, CONNECTIONS, seconds)],
                ["1 connection", *load(url, server, folder, 1, brief)],
            ]
            with long_requests(url, texts):
                rows.append([f"{CONNECTIONS}, beside long requests", *load(url, server, folder, CONNECTIONS, brief)])
    figures = ["Requests a second", "Median, ms", "99%, ms", "Errors", "Server CPU a request, ms", "Peak MB, each half"]
    fill("serving", "load", ["Load", "Seconds", *figures], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=int, default=60, help="How long the main load lasts.")
    parser.add_argument("--model", type=Path, help="A model to serve, which saves training one.")
    main(**vars(parser.parse_args()))
