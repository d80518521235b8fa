"""Run every benchmark, or those named, each in a process of its own: python -m benchmarks DATA_DIR [NAME ...]"""

import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks import pages

NAMES = (
    "accuracy",
    "speed",
    "default",
    "distil",
    "declining",
    "drift",
    "intervals",
    "authors",
    "classic",
    "authorship",
    "verification",
    "reasons",
    "mail",
    "labelling",
    "shares",
    "reports",
    "size",
    "scale",
    "cluster",
    "serving",
    "labelling_page",
)


def describe_machine() -> None:
    import psutil

    details = Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
    processor = next(
        (line.split(":")[1].strip() for line in details if line.startswith("model name")), platform.processor()
    )
    machine = (
        f"{processor}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}"
    )
    libraries = ", ".join(
        f"{name} {version(name)}"
        for name in ("numba", "onnxruntime", "scikit-learn", "fasttext-community", "vowpalwabbit")
    )
    pages.fill(
        "README", "machine", ["Machine", "Software"], [[machine, f"Python {platform.python_version()}, {libraries}"]]
    )


def main(data: str = "", *names: str) -> int:
    if not data or not Path(data).is_dir() or set(names) - set(NAMES):
        sys.exit(f"Give the data folder that docs/benchmarks/README.md describes, then any of: {' '.join(NAMES)}")
    describe_machine()
    failed = [name for name in names or NAMES if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", data])]
    if failed:
        print(f"Not measured: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
