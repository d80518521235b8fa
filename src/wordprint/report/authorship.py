"""What the templates of an attribution, a verification, a map and a contrast are given."""

from collections import Counter
from typing import Any

import numpy as np
from markupsafe import Markup

from wordprint.report import anonymous
from wordprint.report.charts import Axis, Chart, Series
from wordprint.report.plots import output
from wordprint.style.attribution import Attribution
from wordprint.style.attribution.evidence.case_map import map_case
from wordprint.style.contrast import Contrast
from wordprint.style.mapping import StyleMap
from wordprint.style.verification import CalibrationSummary, Verification

MOST_IN_FULL = 40
_TIPPETT_POINTS = 150


def _svg(figure: Any) -> Markup:
    return Markup(output.inline_svg(figure))


def _of_attribution(result: Attribution, quotes: bool, plots: bool) -> dict[str, Any]:
    values: dict[str, Any] = {
        "result": result,
        "answers": Counter(finding.label for finding in result.findings if finding.label).most_common(),
        "most": MOST_IN_FULL,
    }
    if plots:
        from wordprint.report.plots.rolling import rolling
        from wordprint.report.plots.trees import dendrogram

        shown = result.findings[:MOST_IN_FULL]
        values["rolling"] = [_svg(rolling(result, [each])) if each.rolling else None for each in shown]
        values["tree"] = _svg(dendrogram(mapped)) if (mapped := map_case(result, MOST_IN_FULL, quotes)) else None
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


def _of_map(result: StyleMap, plots: bool) -> dict[str, Any]:
    values: dict[str, Any] = {"result": result}
    if plots:
        from wordprint.report.plots import plane, trees

        draw = {"tree": trees.dendrogram, "consensus": trees.consensus_tree, "pca": plane.pca, "mds": plane.mds}
        values["pictures"] = {name: _svg(each(result)) for name, each in draw.items()}
    return values


def subject(result: Any, quotes: bool, plots: bool) -> tuple[str, dict[str, Any]] | None:
    match result:
        case Attribution():
            return "attribution", _of_attribution(result if quotes else anonymous.attribution(result), quotes, plots)
        case Verification():
            result = result if quotes else anonymous.verification(result)
            values = {"result": result, "verdicts": result.verdict_counts, "tippett": tippett, "most": MOST_IN_FULL}
            return "verification", values
        case StyleMap():
            return "map", _of_map(result if quotes else anonymous.style_map(result), plots)
        case Contrast():
            return "contrast", {"result": result if quotes else anonymous.contrast(result)}
    return None
