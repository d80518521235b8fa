"""The charts of a drift report."""

from collections.abc import Sequence

from wordprint.analysis.drift.results import Change, Drift
from wordprint.report.charts import Axis, Chart, Series

_TICKS, _LABELS_DRAWN = 4, 3


def _over_time(result: Drift, series: list[Series]) -> Chart:
    last = len(result.periods) - 1
    ticks = tuple((float(at), result.periods[at].name) for at in range(last, -1, -(last // _TICKS + 1)))
    values = [y for each in series for _, y in each.points]
    y = Axis.shares("Share of texts", [*values, min(min(values) + 0.1, 1), max(max(values) - 0.1, 0)])
    return Chart(Axis((result.period or "").capitalize(), -0.3, last + 0.3, ticks), y, tuple(series))


def _change(result: Drift, changes: Sequence[Change | None]) -> Chart | None:
    known = {at: each for at, each in enumerate(changes) if each}
    if not known:
        return None
    then, (lows, highs) = next(iter(known.values())).then, zip(*(each.interval for each in known.values()), strict=True)
    series = [
        Series.of("", "band", [*known, *reversed(known)], [*lows, *reversed(highs)]),
        Series.of("In training", "guide", [-0.3, len(changes) - 0.7], [then, then]),
        Series.of("Now, with its 95% interval", "dots", known, [each.now for each in known.values()]),
    ]
    return _over_time(result, series)


def over_time(result: Drift) -> list[tuple[str, str, Chart]]:
    """For each chart: what it shows (`topic`, `unfamiliar`, `accuracy` or `label`), and which topic or label."""
    periods, charts = result.periods, list[tuple[str, str, Chart | None]]()
    for at in range(len(result.topics) if periods else 0):
        shares = Series.of("", "dots", range(len(periods)), [period.topics[at] for period in periods])
        charts.append(("topic", str(at + 1), _over_time(result, [shares])))
    charts.append(("unfamiliar", "", _change(result, [period.unfamiliar for period in periods])))
    charts.append(("accuracy", "", _change(result, [period.accuracy for period in periods])))
    latest = periods[-1].mix if periods else None
    mix = latest if latest and latest.changed else result.mix
    for label in list(mix.labels)[:_LABELS_DRAWN] if mix else ():
        charts.append(
            ("label", label, _change(result, [each.mix.labels[label] if each.mix else None for each in periods]))
        )
    return [(kind, name, chart) for kind, name, chart in charts if chart]


def familiarity(result: Drift) -> Chart | None:
    """How familiar the texts were and are, as a histogram of the two."""
    if not (found := result.familiarity):
        return None
    width = 1 / len(found.now)
    edges = [at * width for at in range(len(found.now))]
    series = (
        Series.of("In training", "bars", [edge + 0.08 * width for edge in edges], found.then, second=True),
        Series.of("Now", "bars", [edge + 0.5 * width for edge in edges], found.now),
    )
    x, y = Axis.covering("Familiarity", (0, 1)), Axis.shares("Share of texts", [0, *found.then, *found.now])
    return Chart(x, y, series, 0.42 * width)
