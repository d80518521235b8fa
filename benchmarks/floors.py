"""Accuracy floors on three small sets, for continuous integration: python -m benchmarks.floors DATA_DIR"""

import sys
from pathlib import Path

import wordprint

# A point or so under the published figures, so that another processor's rounding passes and a fault does not.
FLOORS = (("questions", 0.585), ("sst2", 0.84), ("spooky", 0.88))
MOST_CALIBRATION_ERROR = 0.09


def main(data: Path) -> int:
    failed = 0
    for name, floor in FLOORS:
        result = wordprint.train(data / name / "train.csv", recipe="ngrams").evaluate(data / name / "test.csv")
        good = result.accuracy >= floor and result.ece <= MOST_CALIBRATION_ERROR
        figures = f"accuracy {result.accuracy:.3f} (floor {floor}), calibration error {result.ece:.3f}"
        print(f"{'ok  ' if good else 'FAIL'} {name}: {figures}")
        failed += not good
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
