"""What the page of `shares` is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordprint.analysis.shares import Share, Shares, Subgroup
from wordprint.analysis.shares.subgroups import BLANK
from wordprint.report.charts import Axis, Chart, Series
from wordprint.report.methods.shares import methods_of
from wordprint.report.methods.works import Methods

_MOST_LINES = 1500  # This many shares of subgroups keep a page under half a megabyte.
_MOST_PANELS, _MONTH_TICKS = 30, 4


@dataclass(frozen=True)
class Panel:
    """One label in every subgroup."""

    overall: Share
    lines: list[tuple[Subgroup, Share]]
    axis: Axis
    trend: Chart | None


def _trend(lines: list[tuple[Subgroup, Share]], overall: Share) -> Chart | None:
    """A month with no labelled row is left out, since its interval would fill the chart."""
    dated = [
        (it.value, share) for it, share in lines if it.value != BLANK and (it.random_rows or share.high == share.low)
    ]
    if len(dated) < 2:
        return None
    months = np.array([month for month, _ in dated], "datetime64[M]").astype(int).tolist()
    step = -(-(months[-1] - months[0]) // _MONTH_TICKS)
    ticks = tuple((float(at), str(np.datetime64(at, "M"))) for at in range(months[0], months[-1] + 1, step))
    low, middle, high = ([getattr(share, name) for _, share in dated] for name in ("low", "share", "high"))
    series = (
        Series.of("", "band", months + months[::-1], low + high[::-1]),
        Series.of("All months", "guide", (months[0], months[-1]), [overall.share] * 2),
        Series.of("The month, with its interval", "dots", months, middle),
    )
    return Chart(Axis("Month", months[0], months[-1], ticks), Axis.shares("Share", [0, overall.share, *high]), series)


@dataclass(frozen=True)
class SharesView:
    result: Shares

    @property
    def methods(self) -> Methods:
        return methods_of(self.result)

    @property
    def overall(self) -> list[tuple[Share, Share]]:
        """Each share with the model, and without."""
        return list(zip(self.result.shares, self.result.alone, strict=True))

    @cached_property
    def axis(self) -> Axis:
        return Axis.shares("", [0, *(each.high for each in (*self.result.shares, *self.result.alone))])

    @cached_property
    def gap_axis(self) -> Axis:
        """It is even about 0."""
        reach = max((max(-each.low, each.high) for each in self.result.differences), default=1.0)
        return Axis("", -(reach or 1.0), reach or 1.0, ())

    @cached_property
    def panels(self) -> list[Panel]:
        result, panels = self.result, []
        most = min(_MOST_LINES // len(result.subgroups), _MOST_PANELS) if result.subgroups else 0
        for at, overall in enumerate(result.shares[:most]):
            lines = [(each, each.shares[at]) for each in result.subgroups]
            axis = Axis.shares("", [0, *(share.high for _, share in lines)])
            panels.append(Panel(overall, lines, axis, _trend(lines, overall) if result.by_month else None))
        return panels
