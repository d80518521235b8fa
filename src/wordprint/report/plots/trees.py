"""The dendrogram and the consensus tree of a map, a line for each text."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from wordprint.report.plots import marks
from wordprint.style.mapping import StyleMap
from wordprint.style.mapping.trees import Tree

_INCHES_A_TEXT, _WIDTH = 0.18, 5.5
_LEGEND_COLUMNS = 5
_ABOVE: dict[str, Any] = {"xytext": (-2, 1), "textcoords": "offset points", "ha": "right", "va": "bottom"}
_BESIDE: dict[str, Any] = {"xytext": (9, 0), "textcoords": "offset points", "va": "center"}


def dendrogram(result: StyleMap) -> Figure:
    figure, axes = _draw(result.tree, result)
    axes.set_title(f"{result.distance} distance on {result.features}, {result.linkage}", loc="left", fontsize=11)
    axes.set_xlabel("Distance at which groups join", fontsize=9)
    marks.bare(axes, ("bottom",))
    return figure


def consensus_tree(result: StyleMap) -> Figure:
    figure, axes = _draw(result.consensus, result)
    counts = result.consensus_words
    title = (
        f"Consensus of {len(counts)} {result.distance} trees, on {counts[0]:,} to {counts[-1]:,} {result.feature_type}"
    )
    axes.set_title(title, loc="left", fontsize=11)
    axes.set_xlabel("Numbers give the percentage of the trees that have a group, where not all do", fontsize=9)
    axes.set_xticks([])
    marks.bare(axes, ())
    return figure


def _draw(tree: Tree, result: StyleMap) -> tuple[Figure, Axes]:
    (labels, styles), count, heights = marks.of_map(result), len(result.texts), tree.heights
    inches = _INCHES_A_TEXT * (count + 1)
    figure = Figure((_WIDTH + 3, inches + 1.5))
    axes = figure.add_axes((0.03, 1.1 / (inches + 1.5), _WIDTH / (_WIDTH + 3), inches / (inches + 1.5)))
    place = {text: float(line) for line, text in enumerate(tree.order)}
    rows, shared = [place[text] for text in range(count)], list(labels)
    lines, colours = [], []
    for branch in tree.branches:
        spans, under = [rows[child] for child in branch.children], {shared[child] for child in branch.children}
        rows.append((min(spans) + max(spans)) / 2)
        shared.append(under.pop() if len(under) == 1 else None)  # A branch takes a colour while it has one label.
        lines.append([(branch.height, min(spans)), (branch.height, max(spans))])
        lines += [[(branch.height, rows[child]), (heights[child], rows[child])] for child in branch.children]
        colours += [styles[label]["color"] for label in (shared[-1], *(shared[child] for child in branch.children))]
        if branch.support is not None and branch.support < 1:
            axes.annotate(
                f"{100 * branch.support:.0f}", (branch.height, rows[-1]), fontsize=8.5, color=marks.INK, **_ABOVE
            )
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1.1, capstyle="projecting"))
    for label, style in styles.items():
        own = [rows[text] for text in range(count) if labels[text] == label]
        axes.plot([0] * len(own), own, linestyle="none", clip_on=False, **style)
    for name, text, row in zip(marks.shown_apart(tree.names), result.texts, rows, strict=False):
        weight = "bold" if text.questioned else "normal"
        axes.annotate(name, (0, row), fontsize=9, color=marks.INK, weight=weight, **_BESIDE, **marks.literal(name))
    axes.set(xlim=(1.03 * max(heights) or 1, 0), ylim=(count, -1), yticks=[])
    below = {"loc": "upper left", "bbox_to_anchor": (0, -0.5 / inches), "ncols": _LEGEND_COLUMNS}
    marks.legend(axes, styles, **below)
    return figure, axes
