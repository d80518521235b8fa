"""The geometry of small charts. templates/charts.html draws them as SVG, which costs no import of matplotlib."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

WIDTH, HEIGHT = 340, 230
LEFT, RIGHT, TOP, BOTTOM = 44, 324, 24, 190


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    log: bool = False

    @staticmethod
    def covering(title: str, values: Iterable[float], style: str = ",g", least_step: float = 0.0) -> "Axis":
        """About five round steps that take in the values. `style` is the format of a tick."""
        listed = list(values)
        low, high = min(listed), max(listed)
        rough = max((high - low) / 5, least_step) or abs(high) / 5 or 0.2
        power = 10 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.999)
        last = math.ceil(high / step - 1e-9)
        first = math.floor(low / step + 1e-9)
        if first == last:
            first, last = (first - 1, last) if last > 0 else (first, last + 1)
        ticks = tuple((place * step, format(place * step, style)) for place in range(first, last + 1))
        return Axis(title, first * step, last * step, ticks)

    @staticmethod
    def shares(title: str, values: Iterable[float] = (0, 1)) -> "Axis":
        return Axis.covering(title, values, ".0%", 0.01)

    def place(self, value: float) -> float:
        """From 0 at the low end to 1 at the high."""
        scale = math.log if self.log else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))


@dataclass(frozen=True)
class Series:
    name: str
    """For the legend. A series with no name is left out of it."""
    kind: Literal["line", "dots", "bars", "band", "guide"]
    """Dots are joined by a line. A band's points go round its edge. A bar's point is its top left corner."""
    points: tuple[tuple[float, float], ...]
    second: bool = False
    """Drawn in the second colour, and dashed or outlined so that it differs without colour too."""

    @staticmethod
    def of(
        name: str,
        kind: Literal["line", "dots", "bars", "band", "guide"],
        x: Iterable[float],
        y: Iterable[float],
        second: bool = False,
    ) -> "Series":
        return Series(name, kind, tuple(zip(map(float, x), map(float, y), strict=True)), second)


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    bar: float = 0.0
    """The width of a bar, as a share of the x axis."""

    def across(self, value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * self.x.place(value), 1)

    def down(self, value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * self.y.place(value), 1)

    def places(self, series: Series) -> list[tuple[float, float]]:
        return [(self.across(x), self.down(y)) for x, y in series.points]

    def outline(self, series: Series) -> str:
        """As the `points` of a polyline."""
        return " ".join(f"{x},{y}" for x, y in self.places(series))
