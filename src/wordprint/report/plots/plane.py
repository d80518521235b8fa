"""The texts of a map as points: by principal components, or by multidimensional scaling."""

import unicodedata

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordprint.report.plots import marks
from wordprint.style.mapping import StyleMap
from wordprint.style.mapping.projection import Projection

_FONT_POINTS, _MARK_POINTS = 7.5, 4.0


def pca(result: StyleMap) -> Figure:
    return _draw(result, result.pca, f"Principal components of {result.features}", "Component")


def mds(result: StyleMap) -> Figure:
    return _draw(result, result.mds, f"Scaling of {result.distance} distance on {result.features}", "Dimension")


def _draw(result: StyleMap, plane: Projection, title: str, axis: str) -> Figure:
    side = 6.5 if len(result.texts) <= 40 else 9.5
    figure = Figure((side + 2.5, side))
    axes = figure.add_axes((0.07, 0.08, 0.86 * side / (side + 2.5), 0.86))
    styles = marks.marks(result.labels)
    for label, style in styles.items():
        own = plane.points[[each == label for each in result.labels]]
        axes.plot(*own.T, linestyle="none", markersize=6.5, **style)
    # One scale on both axes, so that distances on the page are true.
    low, high = plane.points.min(axis=0), plane.points.max(axis=0)
    middle, reach = (low + high) / 2, 0.58 * (high - low).max() or 1
    axes.set(xlim=(middle[0] - reach, middle[0] + reach), ylim=(middle[1] - reach, middle[1] + reach))
    _name_points(axes, plane.points, result.ids, 72 * 0.86 * side / (2 * reach))
    axes.set_title(title, loc="left", fontsize=11)
    axes.set_xlabel(f"{axis} 1 ({plane.explained[0]:.0%} of the variance)", fontsize=9)
    axes.set_ylabel(f"{axis} 2 ({plane.explained[1]:.0%})", fontsize=9)
    marks.bare(axes)
    marks.legend(axes, styles)
    return figure


def _name_points(axes: Axes, points: np.ndarray, ids: list[str], scale: float) -> None:
    """Put each name on a free side of its point, outliers first. A name with no room is left out."""
    places = points * scale
    taken = np.hstack([places - _MARK_POINTS, places + _MARK_POINTS])
    gap, height = _MARK_POINTS + 1, 1.1 * _FONT_POINTS
    for row in np.argsort(-np.linalg.norm(points - np.median(points, axis=0), axis=1), kind="stable"):
        name = marks.shown(ids[row], 28)
        width = _FONT_POINTS * sum(1 if unicodedata.east_asian_width(x) in "WF" else 0.6 for x in name)
        sides = [(gap, -height / 2), (-gap - width, -height / 2), (-width / 2, gap), (-width / 2, -gap - height)]
        for corner, align in zip(sides, (0, 1, 0.5, 0.5), strict=True):
            box = np.tile(places[row] + corner, 2) + np.array([0, 0, width, height])
            if not ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1).any():
                taken = np.vstack([taken, box])
                axes.annotate(
                    name,
                    points[row],
                    (corner[0] + align * width, corner[1] + height / 2),
                    textcoords="offset points",
                    ha={0: "left", 0.5: "center", 1: "right"}[align],
                    va="center",
                    fontsize=_FONT_POINTS,
                    color=marks.INK,
                    **marks.literal(name),
                )
                break
