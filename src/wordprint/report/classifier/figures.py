"""The charts of a classifier."""

from dataclasses import dataclass

import numpy as np

from wordprint.analysis.learning_curve import LearningCurve
from wordprint.learners.network.layers import History
from wordprint.metrics import calibration, intervals
from wordprint.metrics.outcomes import Outcomes
from wordprint.metrics.precision import PrecisionCurve
from wordprint.report.charts import Axis, Chart, Series
from wordprint.report.percentages import percent

_BINS, _ROWS_A_BIN = 10, 15  # The reliability diagram has up to so many bins, of at least so many rows.
_MOST_EPOCHS_DRAWN = 200


@dataclass(frozen=True)
class Confidence:
    when_right: float | None
    when_wrong: float | None
    """The mean confidence of such answers, if there are any."""
    mean: float
    credit: float
    """The share of answers that were right, which `mean` should equal."""
    honest: bool
    """Whether the gaps in the reliability diagram are small, or no more than chance gives on so few rows."""
    gap: float
    histogram: Chart
    reliability: Chart


def _histogram(outcomes: Outcomes) -> Chart:
    """With several labels a text, an answer counts as right by the share of its labels that the text has."""
    series, credit = [], outcomes.credit
    for name, weights, shift in (("Right", credit, 0.008), ("Wrong", 1 - credit, 0.052)):
        counts = np.histogram(np.clip(outcomes.confidence, 0, 1), _BINS, (0, 1), weights=weights)[0]
        lefts, total = np.arange(_BINS) / _BINS + shift, float(weights.sum())
        amount = percent(total / len(outcomes), 0) if outcomes.truth.multi_label else f"{total:,.0f}"
        series.append(Series.of(f"{name} ({amount})", "bars", lefts, counts / (total or 1), name == "Wrong"))
    heights = [y for each in series for _, y in each.points]
    return Chart(Axis.shares("Confidence"), Axis.shares("Share of such answers", [0, *heights]), tuple(series), 0.04)


def confidence(outcomes: Outcomes) -> Confidence:
    sure, credit = outcomes.confidence, outcomes.credit
    bins = calibration.reliability(sure, credit, int(np.clip(len(outcomes) // _ROWS_A_BIN, 1, _BINS)))
    x, y = [each.confidence for each in bins], [each.accuracy for each in bins]
    lows, highs = zip(*(intervals.wilson(each.accuracy, each.n) for each in bins), strict=True)
    across, up = (Axis.shares(title, [*x, *lows, 1]) for title in ("Confidence", "Answers that were right"))
    series = (
        Series.of("", "band", [*x, *x[::-1]], [*lows, *highs[::-1]]),
        Series.of("Observed", "dots", x, y),
        Series.of("Ideal", "guide", [across.low, 1], [across.low, 1]),
    )
    gap = calibration.calibration_error(bins)
    chance = float(np.mean([(each.confidence * (1 - each.confidence) / each.n) ** 0.5 for each in bins]))
    return Confidence(
        when_right=float(np.average(sure, weights=credit)) if credit.any() else None,
        when_wrong=float(np.average(sure, weights=1 - credit)) if (credit < 1).any() else None,
        mean=float(sure.mean()),
        credit=float(credit.mean()),
        honest=gap <= max(0.03, 1.5 * chance),
        gap=gap,
        histogram=_histogram(outcomes),
        reliability=Chart(across, up, series),
    )


def precision(curve: PrecisionCurve) -> Chart:
    up = Axis.shares("Answers that were right", [*curve.precision, 0.95, 1])
    series = Series.of("", "line" if len(curve.answered) > _BINS else "dots", curve.answered, curve.precision)
    return Chart(Axis.shares("Share of texts answered, surest first"), up, (series,))


def learning(curve: LearningCurve, measure: str) -> Chart:
    rows = [step.rows for step in curve.steps]
    lows, highs = zip(*(step.interval for step in curve.steps), strict=True)
    across = Axis("Rows trained on", rows[0] / 1.1, rows[-1] * 1.1, tuple((size, f"{size:,}") for size in rows), True)
    series = (
        Series.of("", "band", [*rows, *rows[::-1]], [*lows, *highs[::-1]]),
        Series.of("", "dots", rows, [step.score for step in curve.steps]),
    )
    return Chart(across, Axis.shares(measure, [*lows, *highs]), series)


def epochs(history: History) -> dict[str, Chart]:
    """The charts of a network's training, by their titles."""
    count = len(history.loss)
    drawn = np.unique(np.linspace(0, count - 1, _MOST_EPOCHS_DRAWN).round().astype(int))
    across = Axis.covering("Epoch", [0, count], least_step=1)

    def chart(title: str, share: bool, trained: np.ndarray, held: np.ndarray | None = None) -> Chart:
        sides = [trained] if held is None or not len(held) else [trained, held]
        values = [0.0, *np.clip(np.concatenate(sides), 0, 1 if share else None).tolist()]
        up = Axis.shares(title, values) if share else Axis.covering(title, values)
        names = ["Trained on", "Kept back"] if len(sides) > 1 else [""]
        series = [
            Series.of(name, "line" if count > 1 else "dots", drawn + 1, side[drawn], side is held)
            for name, side in zip(names, sides, strict=True)
        ]
        if history.kept < count:
            series.append(Series.of("Epoch kept", "guide", [history.kept] * 2, [up.low, up.high]))
        return Chart(across, up, tuple(series))

    return {
        "Loss": chart("Mean loss", False, history.loss, history.held_loss),
        "Accuracy": chart("Accuracy", True, history.accuracy, history.held_accuracy),
        "Gradient": chart("Mean length", False, history.gradient),
        "Dead units": chart("Hidden units that no row switched on", True, history.dead),
    }
