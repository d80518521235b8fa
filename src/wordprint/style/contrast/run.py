"""The entry point: rank the words of each label against the others' by Zeta.

Each group's text is cut into segments of one length. For a word found in the share a of the target's segments and b of
the others', Craig's Zeta is a - b, and Eder's is (a - b) / (a + b), which favours rarer words.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.options import ReadOptions, take_reading
from wordprint.runtime.limits import limits
from wordprint.runtime.wording import listed, option
from wordprint.style.case.record import case_record
from wordprint.style.cautions import Caution
from wordprint.style.contrast.results import Contrast, LabelContrast, Marker
from wordprint.style.contrast.segments import Segments
from wordprint.style.controls import Controls, take_controls
from wordprint.style.frequency_files import refuse_frequencies
from wordprint.style.reading import load_own_words

MEASURES = ("craig", "eder")
MOST_LABELS = 200
# No tuning of this is recorded, so take it as a judgement.
_LEAST_SHARE = 0.1
"""A listed word is in this share of one side's segments, and in two. Eder's Zeta would rank one-off words first."""


@dataclass(frozen=True)
class ContrastSettings:
    """The keywords of `contrast`, and the flags of the command."""

    target: str | None = None
    """The label whose words are wanted. By default the first of two, or each of several in turn."""
    against: str | None = None
    """The label to compare with. By default, all the others."""
    measure: str = "craig"
    """Which Zeta ranks the words: `craig` or `eder`."""
    segment: int | None = None
    """Words a segment. By default 2,000, or fewer so that the smallest group has twenty segments."""
    top: int = 15
    """How many words each list has."""
    examples: int = 2
    """How many uses of each word are quoted."""

    def __post_init__(self) -> None:
        if self.measure not in MEASURES:
            raise SettingError(f"{option('measure')} must be {' or '.join(MEASURES)}, not {self.measure!r}.")
        if self.top < 1 or self.examples < 0 or (self.segment is not None and self.segment < 1):
            raise SettingError(
                f"{option('top')} and {option('segment')} must be 1 or more, and {option('examples')} 0 or more."
            )
        if self.against is not None and self.target in (None, self.against):
            raise SettingError(f"{option('against')} needs {option('target')}, with another label.")


def contrast(data: Any, *, threads: int | None = None, **keywords: Any) -> Contrast:
    """List the words that each label's texts prefer and avoid.

    Args:
        data: Labelled texts, as a Corpus or anything that `read` takes.
        threads: The most threads to use. It does not change the answer.
        **keywords: The fields of `ContrastSettings`, such as `target="Hamilton"` and `top=30`, the controls
            `word_list`, `stop_words`, `lemmas`, `no_dialogue` and `no_punctuation`, and the keywords of `read`.

    Returns:
        In `.comparisons`, each target's `preferred` and `avoided` words, with their Zetas and examples.
    """
    options, controls, settings = take_reading(keywords), take_controls(keywords), ContrastSettings(**keywords)
    refuse_frequencies(options.encoding, data)
    with limits(threads):
        return _contrast(data, options, controls, settings)


def _contrast(data: Any, options: ReadOptions, controls: Controls, settings: ContrastSettings) -> Contrast:
    corpus = load_own_words(data, replace(options, labelled=True))
    name = corpus.origin.name
    if not corpus.has("label") or corpus.multi_label:
        raise DataError(f"{name}: a contrast needs one label for each text. Choose a column with {option('label')}.")
    labels = sorted(set(filter(None, corpus.labels)))
    target, against = (_label(name, label, labels) for label in (settings.target, settings.against))
    if len(labels) < 2:
        raise DataError(f"{name}: a contrast needs two labels or more, and has {len(labels)}. Check {option('label')}.")
    labels = [target, against] if target and against else labels
    if len(labels) > MOST_LABELS:
        raise DataError(
            f"{name}: {len(labels):,} labels are over the limit of {MOST_LABELS}. "
            f"Name two with {option('target')} and {option('against')}."
        )
    selected = controls.select(corpus)
    segments = Segments.of(selected, labels, settings.segment, replace(controls, no_punctuation=False))
    thin = [label for label, count in zip(labels, segments.counts, strict=True) if count < 2]
    targets = [
        each for each in ([target] if target else labels[:1] if len(labels) == 2 else labels) if each not in thin
    ]
    problem = f"under two segments of {segments.size:,} words: {listed(thin, 5)}."
    if not targets or len(labels) - len(thin) < 2:
        raise DataError(f"{name}: too little text, {problem} Add text, or lower {option('segment')}.")
    notes = [*selected.origin.notes, *controls.notes]
    notes += controls.unused([group.counted for group in segments.groups])
    if thin:
        notes.append(Caution(f"No words are listed for the labels with {problem}"))
    if controls.no_punctuation:
        notes.append(Caution("Words are counted without punctuation in any case."))
    comparisons = _compare(segments, labels, [labels.index(each) for each in targets], settings)
    record = case_record({"texts": (data, corpus)}, settings, 0, options, controls)
    return Contrast(settings.measure, segments.size, comparisons, tuple(notes), record)


def _label(source: str, wanted: str | None, labels: list[str]) -> str | None:
    found = wanted and column_names.match(wanted, labels)
    if wanted is not None and not found:
        raise SettingError(f"{source}: no text has the label {wanted!r}. The labels are {listed(labels)}.")
    return found


def _compare(
    segments: Segments, labels: list[str], targets: list[int], settings: ContrastSettings
) -> tuple[LabelContrast, ...]:
    overall, found = segments.document_frequency(np.ones(len(labels), bool)), []
    for target in targets:
        side = np.arange(len(labels)) == target
        sizes = int(segments.counts[side].sum()), int(segments.counts[~side].sum())
        ours = segments.document_frequency(side)
        a, b = ours / sizes[0], (overall - ours) / sizes[1]
        values = np.stack([a - b, (a - b) / (a + b), a, b])
        preferred = _best(values[:2], (a >= _LEAST_SHARE) & (ours > 1), segments, settings)
        avoided = _best(-values[:2], (b >= _LEAST_SHARE) & (overall - ours > 1), segments, settings)
        rest = tuple(label for label in labels if label != labels[target])
        markers = (
            _markers(segments, preferred, values, side, settings),
            _markers(segments, avoided, values, ~side, settings),
        )
        found.append(LabelContrast(labels[target], rest, sizes, *markers))
    return tuple(found)


def _best(zetas: np.ndarray, common: np.ndarray, segments: Segments, settings: ContrastSettings) -> np.ndarray:
    """Ties go by the other measure, and then by the word's hash, so that the order of the texts does not matter."""
    columns = np.flatnonzero(common & segments.listable & (zetas[0] > 1e-12))
    first, second = zetas[:, columns].round(12)[:: 1 if settings.measure == "craig" else -1]
    return columns[np.lexsort((segments.vocabulary.keys[columns], -second, -first))[: settings.top]]


def _markers(
    segments: Segments, columns: np.ndarray, values: np.ndarray, side: np.ndarray, settings: ContrastSettings
) -> tuple[Marker, ...]:
    uses = segments.examples(columns, side, max(settings.examples, 1))
    return tuple(
        Marker(word, craig, eder, a, b, examples[: settings.examples])
        for (craig, eder, a, b), (word, examples) in zip(values[:, columns].T.tolist(), uses, strict=True)
    )
