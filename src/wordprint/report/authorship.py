"""What the templates of an attribution, a verification, a map and a contrast are given."""

from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from markupsafe import Markup

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError
from wordprint.report import anonymous
from wordprint.report.charts import Axis, Chart, Series
from wordprint.style.attribution import Attribution
from wordprint.style.contrast import Contrast
from wordprint.style.mapping import StyleMap, map_texts
from wordprint.style.verification import CalibrationSummary, Verification

MOST_IN_FULL = 40
_KNOWN_IN_TREE = 120
_TIPPETT_POINTS = 150


def _svg(figure: Any) -> Markup:
    from wordprint.report.plots.output import inline_svg

    return Markup(inline_svg(figure))


def _known_leaves(known: Corpus) -> list[tuple[str, str | None, str]]:
    """Id, label and text. Too many texts for a legible tree are joined into a few parts a candidate."""
    rows = [row for row in zip(known.ids, known.labels, known.texts, strict=True) if row[1]]
    if len(rows) <= _KNOWN_IN_TREE:
        return rows
    by_label: dict[str, list[str]] = {}
    for _, label, text in rows:
        by_label.setdefault(label, []).append(text)
    parts = max(_KNOWN_IN_TREE // 2 // len(by_label), 1)
    return [
        (f"{label}, part {number}", label, "\n\n".join(texts[row] for row in some))
        for label, texts in by_label.items()
        for number, some in enumerate(np.array_split(np.arange(len(texts)), min(parts, len(texts))), 1)
    ]


def _case_map(result: Attribution, quotes: bool) -> StyleMap | None:
    """The known texts and the ranked questioned ones. The ensemble is no distance, so cosine Delta stands in."""
    known, questioned = result.corpora
    ranked = [(number, each) for number, each in enumerate(result.findings[:MOST_IN_FULL]) if each.ranking]
    leaves = _known_leaves(known)
    if not quotes:
        leaves = [(f"{label} {number}", label, text) for number, (_, label, text) in enumerate(leaves, 1)]
    # With no label of their own, they leave the candidates the colours that the rolling plots give them.
    leaves += [(f"◄ {each.id}", None, questioned.table["text"][number].as_py()) for number, each in ranked]
    ids, labels, texts = map(list, zip(*leaves, strict=True))
    columns = {"id": arrays.strings(ids, pa.string()), "label": arrays.strings(labels, pa.string())}
    corpus = Corpus(arrays.table({"text": arrays.strings(texts, pa.large_string()), **columns}))
    settings = {name: result.record.settings.get(name) for name in ("words", "chars", "culling", "typography")}
    distance = "wurzburg" if result.method == "ensemble" else result.method
    with suppress(DataError):  # Too many candidates, or too few words in common: the page does without.
        return (
            map_texts(corpus, distance=distance, **{name: it for name, it in settings.items() if it})
            if ranked
            else None
        )
    return None


def of_attribution(result: Attribution, quotes: bool, in_full: bool) -> dict[str, Any]:
    result = result if quotes else anonymous.attribution(result)
    values: dict[str, Any] = {
        "result": result,
        "answers": Counter(finding.label for finding in result.findings if finding.label).most_common(),
        "most": MOST_IN_FULL,
    }
    if in_full:
        from wordprint.report.plots.rolling import rolling
        from wordprint.report.plots.trees import dendrogram

        shown = result.findings[:MOST_IN_FULL]
        values["rolling"] = [_svg(rolling(result, [each])) if each.rolling else None for each in shown]
        values["tree"] = _svg(dendrogram(mapped)) if (mapped := _case_map(result, quotes)) else None
    return values


def tippett(calibration: CalibrationSummary, log10_lr: float | None) -> Chart:
    """For each ratio, the share of same-author cases at or below it, and of different-author cases at or above it."""
    ratios = [trial.log10_lr for trial in calibration.trials]
    across, series = Axis.covering("log10 likelihood ratio", [*ratios, log10_lr or 0.0, -0.5, 0.5]), []
    steps = np.linspace(across.low, across.high, _TIPPETT_POINTS)
    for name, same in (("One author", True), ("Two authors", False)):
        own = np.array([trial.log10_lr for trial in calibration.trials if trial.same_author == same])[:, None]
        shares = (own <= steps if same else own >= steps).sum(axis=0) / max(len(own), 1)
        series.append(Series.of(name, "line", steps, shares, not same))
    if log10_lr is not None:
        series.append(Series.of("This case", "guide", [log10_lr] * 2, [0, 1]))
    return Chart(across, Axis.shares("Share of calibration cases"), tuple(series))


def of_verification(result: Verification, quotes: bool) -> dict[str, Any]:
    result = result if quotes else anonymous.verification(result)
    return {"result": result, "verdicts": result.verdict_counts, "tippett": tippett, "most": MOST_IN_FULL}


def of_map(result: StyleMap, quotes: bool, in_full: bool) -> dict[str, Any]:
    result = result if quotes else anonymous.style_map(result)
    values: dict[str, Any] = {
        "result": result,
        "paired": result.paired,
        "strays": result.strays,
        "ordered": result.in_tree_order,
    }
    if in_full:
        from wordprint.report.plots import plane, trees

        draw = {"tree": trees.dendrogram, "consensus": trees.consensus_tree, "pca": plane.pca, "mds": plane.mds}
        values["pictures"] = {name: _svg(each(result)) for name, each in draw.items()}
    return values


def subject(result: Any, quotes: bool, in_full: bool) -> tuple[str, dict[str, Any]] | None:
    if isinstance(result, Attribution):
        return "attribution", of_attribution(result, quotes, in_full)
    if isinstance(result, Verification):
        return "verification", of_verification(result, quotes)
    if isinstance(result, StyleMap):
        return "map", of_map(result, quotes, in_full)
    if isinstance(result, Contrast):
        return "contrast", {"result": result if quotes else anonymous.contrast(result)}
    return None
