"""The words that one group of texts prefers and avoids beside another, by Zeta.

Each group's text is cut into segments of one length. For a word found in the share a of the target's segments and b of
the others', Craig's Zeta is a - b, and Eder's is (a - b) / (a + b), which favours rarer words.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays, names
from wordprint.corpus.options import ReadOptions
from wordprint.corpus.read import load, take_reading
from wordprint.errors import DataError, SettingError
from wordprint.runtime.display import Displayed
from wordprint.runtime.limits import limits
from wordprint.style.cautions import Caution
from wordprint.style.contrast.segments import ConcordanceLine, Segments
from wordprint.style.record import CaseRecord, case_record

MEASURES = ("craig", "eder")
MOST_LABELS = 200
_LEAST_SHARE = 0.1
"""A word must be in this share of one side's segments, and in two of them. Eder's Zeta is 1 for any stray word."""


@dataclass(frozen=True)
class ContrastSettings:
    """The keywords of `contrast`, and the flags of the command."""

    target: str | None = None
    """The label whose words are wanted. By default the first of two, or each of several in turn."""
    against: str | None = None
    """By default, all the other labels."""
    measure: str = "craig"
    segment: int | None = None
    """Words a segment. By default 2,000, or fewer so that the smallest group has twenty segments."""
    top: int = 15
    examples: int = 2

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise SettingError(f"--measure must be {' or '.join(MEASURES)}, not {self.measure!r}.")
        if self.top < 1 or self.examples < 0 or (self.segment is not None and self.segment < 1):
            raise SettingError("--top and --segment must be 1 or more, and --examples 0 or more.")
        if self.against is not None and self.target in (None, self.against):
            raise SettingError("--against needs --target, with another label.")


@dataclass(frozen=True)
class Marker:
    word: str
    craig: float
    eder: float
    target: float
    against: float
    """The shares of each side's segments that have the word."""
    examples: tuple[ConcordanceLine, ...]
    """From the side that uses it more."""


@dataclass(frozen=True)
class LabelContrast:
    target: str
    against: tuple[str, ...]
    segments: tuple[int, int]
    preferred: tuple[Marker, ...]
    avoided: tuple[Marker, ...]


@dataclass(frozen=True)
class Contrast(Displayed):
    measure: str
    segment: int
    comparisons: tuple[LabelContrast, ...]
    notes: tuple[str, ...]
    record: CaseRecord

    def table(self) -> pa.Table:
        """A row for each word of each comparison. The avoided words have a Zeta below 0."""
        rows = [(each.target, marker) for each in self.comparisons for marker in each.preferred + each.avoided]
        columns = {"label": arrays.strings([x for x, _ in rows]), "word": arrays.strings([x.word for _, x in rows])}
        for name in ("craig", "eder", "target", "against"):
            columns[name] = arrays.numbers(np.array([getattr(marker, name) for _, marker in rows], float).round(6))
        columns["example"] = arrays.strings([x.examples[0].line if x.examples else None for _, x in rows])
        return arrays.table(columns)


def contrast(data: Any, *, threads: int | None = None, **keywords: Any) -> Contrast:
    """Compare the labels of `data`, a Corpus or anything that `read` takes, with its keywords."""
    options, chosen = take_reading(keywords), ContrastSettings(**keywords)
    with limits(threads):
        return _contrast(data, options, chosen)


def _contrast(data: Any, options: ReadOptions, chosen: ContrastSettings) -> Contrast:
    corpus = load(data, replace(options, labelled=True))
    name = corpus.origin.name
    if not corpus.has("label") or corpus.multi_label:
        raise DataError(f"{name}: a contrast needs one label for each text. Choose a column with --label.")
    labels = sorted(set(filter(None, corpus.labels)))
    target, against = (_label(name, label, labels) for label in (chosen.target, chosen.against))
    if len(labels) < 2:
        raise DataError(f"{name}: a contrast needs two labels or more, and has {len(labels)}. Check --label.")
    labels = [target, against] if target and against else labels
    if len(labels) > MOST_LABELS:
        raise DataError(
            f"{name}: {len(labels):,} labels are over the limit of {MOST_LABELS}. Name two with --target and --against."
        )
    segments = Segments.of(corpus, labels, chosen.segment)
    thin = [label for label, count in zip(labels, segments.counts, strict=True) if count < 2]
    targets = [
        each for each in ([target] if target else labels[:1] if len(labels) == 2 else labels) if each not in thin
    ]
    problem = f"under two segments of {segments.size:,} words: {names.listed(thin, 5)}."
    if not targets or len(labels) - len(thin) < 2:
        raise DataError(f"{name}: too little text, {problem} Add text, or lower --segment.")
    notes = (*corpus.origin.notes, *([Caution(f"No words are listed for the labels with {problem}")] if thin else ()))
    comparisons = _compare(segments, labels, [labels.index(each) for each in targets], chosen)
    record = case_record({"texts": (data, corpus)}, chosen, 0, options)
    return Contrast(chosen.measure, segments.size, comparisons, notes, record)


def _label(source: str, wanted: str | None, labels: list[str]) -> str | None:
    found = wanted and names.match(wanted, labels)
    if wanted is not None and not found:
        raise SettingError(f"{source}: no text has the label {wanted!r}. The labels are {names.listed(labels)}.")
    return found


def _compare(
    segments: Segments, labels: list[str], targets: list[int], chosen: ContrastSettings
) -> tuple[LabelContrast, ...]:
    overall, found = segments.having(np.ones(len(labels), bool)), []
    for target in targets:
        side = np.arange(len(labels)) == target
        sizes = int(segments.counts[side].sum()), int(segments.counts[~side].sum())
        ours = segments.having(side)
        a, b = ours / sizes[0], (overall - ours) / sizes[1]
        values = np.stack([a - b, (a - b) / (a + b), a, b])
        preferred = _best(values[:2], (a >= _LEAST_SHARE) & (ours > 1), segments, chosen)
        avoided = _best(-values[:2], (b >= _LEAST_SHARE) & (overall - ours > 1), segments, chosen)
        rest = tuple(label for label in labels if label != labels[target])
        markers = (
            _markers(segments, preferred, values, side, chosen),
            _markers(segments, avoided, values, ~side, chosen),
        )
        found.append(LabelContrast(labels[target], rest, sizes, *markers))
    return tuple(found)


def _best(zetas: np.ndarray, common: np.ndarray, segments: Segments, chosen: ContrastSettings) -> np.ndarray:
    """Ties go by the other measure, and then by the word's hash, so that the order of the texts does not matter."""
    columns = np.flatnonzero(common & (zetas[0] > 1e-12))
    first, second = zetas[:, columns].round(12)[:: 1 if chosen.measure == "craig" else -1]
    return columns[np.lexsort((segments.vocabulary.keys[columns], -second, -first))[: chosen.top]]


def _markers(
    segments: Segments, columns: np.ndarray, values: np.ndarray, side: np.ndarray, chosen: ContrastSettings
) -> tuple[Marker, ...]:
    uses = segments.examples(columns, side, max(chosen.examples, 1))
    return tuple(
        Marker(examples[0].word.lower(), craig, eder, a, b, examples[: chosen.examples])
        for (craig, eder, a, b), examples in zip(values[:, columns].T.tolist(), uses, strict=True)
    )
