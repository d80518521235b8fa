"""Each candidate's probability along a questioned text."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from wordprint.errors import SettingError
from wordprint.report.plots import marks
from wordprint.runtime.wording import option
from wordprint.style.attribution import AttributedText, Attribution
from wordprint.style.attribution.results import Rolling

MOST_PANELS = 40
_MOST_LINES, _MARKS_A_LINE = 7, 30
_NONE = "none of these"
_TICK_GAP, _TICK_CHARACTERS = 0.19, 20
"""Places on the axis are this share of the text apart, which leaves room for two lines of so many characters."""


def rolling(result: Attribution, findings: list[AttributedText] | None = None) -> Figure:
    """A panel for each of the findings, by default all, that has windows."""
    rolled = [finding for finding in findings or result.findings if finding.rolling]
    if not rolled:
        raise SettingError(
            f"There are no windows to draw: that takes {option('rolling', True)}, and a text that is long enough."
        )
    if len(rolled) > MOST_PANELS:
        raise SettingError(f"One picture holds {MOST_PANELS} questioned texts at most, not {len(rolled):,}.")
    figure = Figure((10, 3.6 * len(rolled)), layout="constrained")
    for axes, finding in zip(figure.subplots(len(rolled), squeeze=False)[:, 0], rolled, strict=True):
        _panel(axes, result, finding)
    return figure


def _panel(axes: Axes, result: Attribution, finding: AttributedText) -> None:
    assert finding.rolling
    windows, labels = finding.rolling.windows, [candidate.label for candidate in result.candidates]
    middles = [(window.start + window.end) / 2 for window in windows]
    shares = np.array([window.probabilities for window in windows])
    styles = marks.marks(labels)
    drawn: dict[str, dict[str, Any]] = {}
    every = max(len(windows) // _MARKS_A_LINE, 1)
    for column in sorted(np.argsort(-shares.max(axis=0), kind="stable")[:_MOST_LINES]):
        drawn[labels[column]] = styles[labels[column]] | {"linestyle": "-", "markersize": 4.5}
        axes.plot(middles, shares[:, column], markevery=every, linewidth=1.3, **drawn[labels[column]])
    if result.open_set:
        drawn[f"({_NONE})"] = styles[None] | {"linestyle": "--"}
        axes.plot(middles, 1 - shares.sum(axis=1), markevery=every, linewidth=1.3, **drawn[f"({_NONE})"])
    for stretch in finding.rolling.stretches:
        name, colour = marks.shown(stretch.label or _NONE, 20), styles[stretch.label]["color"]
        axes.fill_between([stretch.start - 1, stretch.end], 1.06, 1.19, facecolor=colour, alpha=0.3, edgecolor="white")
        if (stretch.end - stretch.start) / finding.words > 0.013 * (len(name) + 1):
            middle = (stretch.start + stretch.end) / 2
            axes.text(middle, 1.12, name, ha="center", va="center", fontsize=8.5, **marks.literal(name))
    axes.set(xlim=(0, finding.words), ylim=(-0.04, 1.2), yticks=[0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title(marks.shown(finding.id), loc="left", fontsize=11, **marks.literal(finding.id))
    axes.set_xlabel(
        f"Place in the text. Each point is the middle of a window of {finding.rolling.window:,} words", fontsize=9
    )
    axes.set_ylabel("Probability", fontsize=9)
    marks.bare(axes)
    _label_places(axes, finding.rolling, finding.words)
    # On the left, where a phone shows it without scrolling.
    marks.legend(axes, drawn, loc="upper left", bbox_to_anchor=(-0.06, -0.36), ncols=3, columnspacing=1)


def _label_places(axes: Axes, rolled: Rolling, words: int) -> None:
    """Mark places by their number and the words that stand there, first of all where the longest stretches open."""
    stretches = sorted(rolled.stretches, key=lambda each: each.start - each.end)
    places: dict[int, str] = {}
    for start, opening in [(x.start, x.opening) for x in stretches] + [(x.start, x.opening) for x in rolled.windows]:
        if all(abs(start - other) >= _TICK_GAP * words for other in places):
            lines = textwrap.wrap(marks.shown(opening, 200), _TICK_CHARACTERS, max_lines=2, placeholder=" …")
            places[start] = "\n".join([f"{start:,}", *lines])
    font = marks.literal("".join(places.values()))
    axes.set_xticks(list(places), list(places.values()), horizontalalignment="left", **font)
