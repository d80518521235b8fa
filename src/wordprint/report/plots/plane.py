"""The texts of a map as points: by principal components, or by multidimensional scaling."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from wordprint.report.plots import marks
from wordprint.style.mapping import StyleMap
from wordprint.style.mapping.projection import Projection

_FONT_POINTS, _MARK_POINTS = 8.5, 5
_NAME_WIDTH, _LEGEND_COLUMN_INCHES = 28, 1.9
_INSET = np.array([1, 3])
"""A line to a name ends this many points inside its box, so that it touches the letters."""
_LEAST_POINTS, _PLACES_TRIED, _PLACES_AT_ONCE = 240, 12, 1000
_LEAST_INCHES, _ROOM = 6.0, 9
"""A plot has this side, or more, so that its area is `_ROOM` times that of the names."""


def pca(result: StyleMap) -> Figure:
    return _draw(result, result.pca, f"Principal components of {result.features}", "Component")


def mds(result: StyleMap) -> Figure:
    return _draw(result, result.mds, f"Scaling of {result.distance} distance on {result.features}", "Dimension")


def _draw(result: StyleMap, plane: Projection, title: str, axis: str) -> Figure:
    names = marks.shown_apart(result.ids, _NAME_WIDTH)
    sizes = [_size(name, text.questioned) for name, text in zip(names, result.texts, strict=True)]
    side = max(_LEAST_INCHES, (_ROOM * sum(width * height for width, height in sizes)) ** 0.5 / 72)
    # One scale on both axes, so that distances on the page are true.
    low, high = plane.points.min(axis=0), plane.points.max(axis=0)
    reach = 0.58 * (high - low).max() or 1
    origin, scale = (low + high) / 2 - reach, 72 * side / (2 * reach)
    places = (plane.points - origin) * scale
    corners = _lay_out(places, sizes, int(72 * side))
    # The square is cut down to what the points and names use.
    used = np.vstack([places, corners, corners + sizes])
    middle, extent = (used.min(axis=0) + used.max(axis=0)) / 2, np.maximum(np.ptp(used, axis=0) + 24, _LEAST_POINTS)
    across, up = np.column_stack([middle - extent / 2, middle + extent / 2]) / scale + origin[:, None]
    width, height = extent / 72
    figure = Figure((width + 1, height + 1))
    axes = figure.add_axes((0.7 / (width + 1), 0.6 / (height + 1), width / (width + 1), height / (height + 1)))
    axes.set(xlim=across, ylim=up)
    labels, styles = marks.of_map(result)
    for label, style in styles.items():
        axes.plot(*plane.points[[each == label for each in labels]].T, linestyle="none", **style)
    for name, text, (x, y) in zip(names, result.texts, (corners + np.array(sizes) / 2) / scale + origin, strict=True):
        weight = "bold" if text.questioned else "normal"
        axes.text(x, y, name, ha="center", va="center", size=_FONT_POINTS, weight=weight, **marks.literal(name))
    leaders = np.stack([places, np.clip(places, corners + _INSET, corners + sizes - _INSET)], axis=1) / scale + origin
    colours = [styles[label]["color"] for label in labels]
    axes.add_collection(LineCollection(list(leaders), colors=colours, linewidths=0.6, alpha=0.6, zorder=1))
    axes.set_title(title, loc="left", fontsize=11)
    axes.set_xlabel(f"{axis} 1 ({plane.explained[0]:.0%} of the variance)", fontsize=9)
    axes.set_ylabel(f"{axis} 2 ({plane.explained[1]:.0%})", fontsize=9)
    marks.bare(axes)
    columns = int(width / _LEGEND_COLUMN_INCHES)
    marks.legend(axes, styles, loc="upper left", bbox_to_anchor=(0, -0.55 / height), ncols=columns)
    return figure


def _size(name: str, bold: bool) -> tuple[int, int]:
    """The width and height of a name, in points. An ideograph is square, whichever font draws it."""
    narrow = "".join(letter for letter in name if unicodedata.east_asian_width(letter) not in "WF")
    width = sum(
        0.64 if letter.islower() and letter not in "mw" else 0.66 if letter.isdigit() else 0.85 for letter in narrow
    )
    width = (width - 0.3 * sum(map(narrow.count, "fijlrt_. -"))) * (1.15 if bold else 1) + len(name) - len(narrow)
    return int(_FONT_POINTS * width) + 3, int(1.2 * _FONT_POINTS) + 1


def _lay_out(places: np.ndarray, sizes: list[tuple[int, int]], side: int) -> np.ndarray:
    """The lower left corner of each name, in points: the nearest free place, with the crowded middle served first."""
    taken = np.zeros((side, side), bool)
    for x, y in places.astype(int).tolist():
        taken[x - _MARK_POINTS + 1 : x + _MARK_POINTS, y - _MARK_POINTS + 1 : y + _MARK_POINTS] = True
    corners, marked = np.zeros_like(places), taken.copy()
    for row in np.argsort(np.linalg.norm(places - np.median(places, axis=0), axis=1), kind="stable"):
        place, (width, height) = places[row], sizes[row]
        free = (
            (x, y) for x, y in _around(place, width, height, taken) if not taken[x : x + width, y : y + height].any()
        )
        tried = np.array([*islice(free, _PLACES_TRIED)] or [place.astype(int)])
        # A line that ran through another point would seem to name that one.
        steps = np.linspace(0, 1, 30)[:, None, None] * (np.clip(place, tried, tried + sizes[row]) - place)
        crossed = marked[tuple(np.minimum(place + steps, side - 1).astype(int).T)] & (
            np.abs(steps).max(axis=2).T > _MARK_POINTS
        )
        corners[row] = x, y = tried[crossed.any(axis=1).argmin()]
        taken[x : x + width, y : y + height] = True
    return corners


def _around(place: np.ndarray, width: int, height: int, taken: np.ndarray) -> Iterator[list[int]]:
    """Corners for a name inside the plot, in widening rings about its point, where its middle and ends are free."""
    size, side = np.array([width, height]), len(taken)
    for offsets, shifts in _rings(side):
        corners = np.clip(place + offsets + shifts * size, 0, np.maximum(side - size - 1, 0)).round().astype(int)
        across = np.minimum(corners[:, :1] + np.linspace(0, width - 1, 5).astype(int), side - 1)
        yield from corners[~taken[across, corners[:, 1:] + height // 2].any(axis=1)].tolist()


@lru_cache(1)
def _rings(side: int) -> list[list[np.ndarray]]:
    """In batches, the way from a point to the edge of a name, and from there to its corner as a share of its size."""
    offsets, shifts = [], []
    for ring in range(int(3 * side**0.5)):
        angles = np.linspace(0, 2 * np.pi, 8 + 4 * ring, endpoint=False)
        angles = angles[np.argsort(np.abs(np.sin(angles)).round(6), kind="stable")]  # Beside a point reads best.
        ways = np.column_stack([np.cos(angles), np.sin(angles)])
        offsets.append((_MARK_POINTS + 1 + 4 * ring + ring**2 / 4) * ways)
        shifts.append((np.clip(3 * ways, -1, 1) - 1) / 2)
    table = np.stack([np.vstack(offsets), np.vstack(shifts)])
    return [list(batch) for batch in np.array_split(table, table.shape[1] // _PLACES_AT_ONCE + 1, axis=1)]
