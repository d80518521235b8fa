"""Authorship: agreement with R stylo, accuracy on unseen texts and strangers, and the speed of `map`.

python -m benchmarks.authorship DATA_DIR [--check] [--only TABLE ...]
"""

import argparse
import csv
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.attribution_cases import STRANGER, Case, closed_sets, few_novelists, three_svms
from benchmarks.measure import WORDPRINT, process
from benchmarks.pages import fill
from wordprint import Corpus, read
from wordprint.style.attribution import AttributionSettings, attribute, error_rate
from wordprint.style.attribution.known import prepare_known
from wordprint.style.attribution.methods.method import NO_WORK
from wordprint.style.distances import DISTANCES
from wordprint.style.mapping import StyleMap, map_texts
from wordprint.style.passages import normalised_texts, passages

TOLERANCE = 1e-6
DEVELOPMENT = {"pan18": {1, 4, 5, 8, 9}, "pan19": {1, 5, 9, 13, 17}}
"""The problems whose answers informed the design."""
CLOSED = {"open_set": False}
NOVEL_CASES = 12
FLOORS = {
    "Federalist Papers to Madison": 11,
    "Macro-F1 on pan18's other half": 0.70,
    "True candidates named, of four": 0.83,
    "Strangers refused, by four": 0.855,
    "Strangers under 80%, by four": 0.99,
}
"""A little under what docs/benchmarks/authorship.md records."""
Table = tuple[list[str], list[list[object]]]


def _cells(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def _gap(ours: np.ndarray, ids: list[str], columns: list[str], path: Path) -> float:
    """The largest difference from one of stylo's tables. Other names, or another order, are an infinite one."""
    header, *rows = _cells(path)
    if header[1:] != columns or [row[0] for row in rows] != ids:
        return np.inf
    return float(np.abs(ours - np.array([row[1:] for row in rows], float)).max())


def _tree_gap(mapped: StyleMap, path: Path) -> float:
    """R numbers a text -1, -2 and so on, and a merge by its row from 1."""
    count, gaps = len(mapped.texts), []
    for branch, (*pair, height) in zip(mapped.tree.branches, _cells(path)[1:], strict=True):
        children = {-node - 1 if node < 0 else count + node - 1 for node in map(int, pair)}
        gaps.append(abs(branch.height - float(height)) if children == set(branch.children) else np.inf)
    return max(gaps)


def stylo_gaps(data: Path) -> dict[str, float]:
    corpus, reference = read(data / "federalist/primary_set"), data / "federalist/stylo_reference"
    ids, wide = [name.removesuffix(".txt") for name in corpus.ids], map_texts(corpus, words=200)
    gaps = {"Frequencies": _gap(wide.frequencies, ids, list(wide.words), reference / "frequencies_200.csv")}
    maps = {name: map_texts(corpus, distance=name, words=100) for name in DISTANCES}
    for name, mapped in maps.items():
        gaps[f"`{name}`"] = _gap(mapped.distances, ids, ids, reference / f"distance_{name}_100.csv")
    return gaps | {"`ward.D` merges and heights": _tree_gap(maps["delta"], reference / "ward_d_delta_100.csv")}


def stylo(data: Path) -> Table:
    return ["Table", "Largest difference"], [[name, f"{gap:.0e}"] for name, gap in stylo_gaps(data).items()]


def federalist(data: Path) -> Table:
    known, disputed = read(data / "federalist/primary_set"), read(data / "federalist/secondary_set")
    rows: list[list[object]] = []
    for name, settings in {
        "Default": {},
        "`--closed-set`": CLOSED,
        "`--closed-set --method delta --words 100`": CLOSED | {"method": "delta", "words": 100},
        "`--closed-set --method delta --words 500`": CLOSED | {"method": "delta", "words": 500},
    }.items():
        madison, error = attribute(known, disputed, **settings).labels.count("Madison"), error_rate(known, **settings)
        rows.append([name, f"{madison} of {len(disputed)}", f"{error.samples - error.wrong} of {error.samples}"])
    return ["Method", "Disputed papers to Madison", "Known papers ranked right, each left out"], rows


def _refitted(corpus: Corpus, settings: AttributionSettings) -> int:
    """How many are right when each author's first, second and third novels are in turn no part of the known texts."""
    labels = corpus.labels
    nth = np.array([labels[:row].count(label) for row, label in enumerate(labels)])
    right = 0
    for fold in np.unique(nth):
        asked = corpus.take(np.flatnonzero(nth == fold))
        known = prepare_known(corpus.take(np.flatnonzero(nth != fold))).known
        # The method alone: `attribute` would add a self-test at each novel's length, which changes no answer.
        scores = settings.fit(known).score(passages(normalised_texts(asked)), np.full(len(asked), NO_WORK)).overall
        right += int((np.array(known.candidates)[scores.argmax(axis=1)] == asked.labels).sum())
    return right


def novels(data: Path) -> Table:
    corpus, rows = read(data / "novels_en"), []
    for name, settings in {"Default": {}, "Cosine Delta, 2,000 words": {"method": "wurzburg", "words": 2000}}.items():
        settings |= CLOSED
        whole, short = error_rate(corpus, **settings), error_rate(corpus, 2000, **settings)
        right = whole.samples - whole.wrong, _refitted(corpus, AttributionSettings(**settings))
        rows.append([name, *(f"{count} of {len(corpus)}" for count in right), f"{1 - short.rate:.1%}"])
    return [
        "Method",
        "One novel left out",
        "A third left out, fitted anew",
        "2,000-word samples, one novel left out",
    ], rows


def _macro_f1(truth: list[str], answers: list[str | None], candidates: set[str]) -> float:
    """Over the candidates who wrote a test text. A stranger's text counts against the candidate that it is given to."""
    pairs = list(zip(truth, answers, strict=True))
    labels = candidates & set(truth)
    return statistics.mean(2 * pairs.count((x, x)) / (truth.count(x) + answers.count(x)) for x in labels)


def _in_development(problem: Path) -> bool:
    return int(problem.name[len("problem") :].partition("_")[0]) in DEVELOPMENT[problem.parent.name]


def _other_half(data: Path) -> list[Case]:
    problems = [each for each in sorted((data / "pan18").glob("problem*")) if not _in_development(each)]
    return [Case(read(each / "train.csv"), read(each / "test.csv")) for each in problems]


def _mean_f1(cases: list[Case], answer: Callable[[Case], list]) -> float:
    return statistics.mean(_macro_f1(case.asked.labels, answer(case), set(case.known.labels)) for case in cases)


def _closed_answers(case: Case) -> list[str | None]:
    return attribute(case.known, case.asked, open_set=False, min_words=1).labels


def rival(data: Path) -> Table:
    sets = {"`pan18`'s other half": _other_half(data)} | closed_sets(data)
    return ["Cases", "`--closed-set`", "Three SVMs"], [
        [name, *(f"{_mean_f1(cases, answer):.3f}" for answer in (_closed_answers, three_svms))]
        for name, cases in sets.items()
    ]


def _stranger_rates(data: Path, candidates: int, background: bool = False) -> tuple[float, float, float]:
    """The shares of true candidates who are named, of strangers who get a name, and of those who get one at 80%."""
    right, named, sure = [], [], []
    for case in few_novelists(data, candidates, NOVEL_CASES):
        result = attribute(case.known, case.asked, background=case.background if background else None)
        for truth, finding in zip(case.asked.labels, result.findings, strict=True):
            if truth == STRANGER:
                named.append(finding.label is not None)
                sure.append(finding.confidence >= 0.8)
            else:
                right.append(finding.label == truth)
    return statistics.mean(right), statistics.mean(named), statistics.mean(sure)


def strangers(data: Path) -> Table:
    return ["Candidates", "True candidates named", "Strangers named", "Strangers named at 80% or more"], [
        [f"{count}{', with `--background`' * helped}", *(f"{x:.1%}" for x in _stranger_rates(data, count, helped))]
        for helped in (False, True)
        for count in (2, 4)
    ]


def pan(data: Path) -> Table:
    rows: list[list[object]] = []
    for name, flags, settings in (
        ("pan18", " `--closed-set`", CLOSED),
        ("pan18", " `--closed-set --no-typography`", CLOSED | {"typography": False}),
        ("pan19", "", {}),
    ):
        scores, seen, confidence, right = [], [], [], []
        for problem in sorted((data / name).glob("problem*")):
            known, asked = read(problem / "train.csv"), read(problem / "test.csv")
            result = attribute(known, asked, **settings)
            scores.append(_macro_f1(asked.labels, result.labels, set(known.labels)))
            seen.append(_in_development(problem))
            confidence.append(result.confidence.mean())
            right.append(np.mean([x.ranking[0].label == y for x, y in zip(result.findings, asked.labels, strict=True)]))
        parts = scores, np.compress(seen, scores), np.compress(np.invert(seen), scores), confidence, right
        rows.append([f"`{name}`{flags}", *(f"{np.mean(part):.3f}" for part in parts)])
    return ["Set", "Macro-F1", "Development half", "Other half", "Mean confidence", "Best candidate right"], rows


def speed(data: Path) -> Table:
    rows: list[list[object]] = []
    for arguments in (
        ["map", "novels_en", "--distance", "wurzburg", "--words", "2000"],
        ["attribute", "federalist/primary_set", "federalist/secondary_set"],
    ):
        command = [*WORDPRINT, *(data / each if (data / each).is_dir() else each for each in arguments)]
        runs = [process(command) for _ in range(4)][1:]  # The first may compile.
        seconds, peak = statistics.median(run.seconds for run in runs), max(run.peak_bytes for run in runs)
        rows.append([f"`{' '.join(arguments)}`", f"{seconds:.1f} s", f"{peak / 1e6:,.0f} MB"])
    return ["Command", "Whole process", "Peak memory"], rows


TABLES: dict[str, Callable[[Path], Table]] = {
    each.__name__: each for each in (stylo, federalist, strangers, novels, rival, pan, speed)
}


def under_floors(data: Path) -> dict[str, float]:
    madison = attribute(data / "federalist/primary_set", data / "federalist/secondary_set").labels.count("Madison")
    right, named, sure = _stranger_rates(data, 4)
    measured = madison, _mean_f1(_other_half(data), _closed_answers), right, 1 - named, 1 - sure
    return {name: value for (name, floor), value in zip(FLOORS.items(), measured, strict=True) if value < floor}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--check", action="store_true", help="only check stylo and the floors, and write nothing")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    if arguments.check:
        gaps = stylo_gaps(arguments.data)
        failed = {name: gap for name, gap in gaps.items() if not gap <= TOLERANCE}
        print(f"Differs from stylo: {failed}" if failed else f"Agrees with stylo to {max(gaps.values()):.0e}.")
        under = under_floors(arguments.data)
        print(f"Under the floors: {under}" if under else "Attribution is at or above its floors.")
        return int(bool(failed or under))
    for name in arguments.only:
        fill("authorship", name, *TABLES[name](arguments.data))
    return 0


if __name__ == "__main__":
    sys.exit(main())
