"""How labels and users' names look in a picture: told apart by shape as well as colour, and written as typed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from wordprint.runtime.short_names import cut, shortened
from wordprint.style.mapping import StyleMap

INK, FAINT = "#222222", "#8a8a8a"
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
"""Okabe and Ito's palette for colour-blind readers, less the yellow that is lost on white."""
QUESTIONED = "(questioned)"
_QUESTIONED_MARK = {"color": "#000000", "marker": "*", "markersize": 12, "markerfacecolor": "#F0E442", "zorder": 3}
_SHAPES = "os^DvPX<>*"
_FILLS = ("full", "none", "left")
_MOST_IN_LEGEND, _LEGEND_ROWS = 60, 30
_BASE_FONT = "DejaVu Sans"
_EXTENSION = re.compile(r"\.(txt|md|x?html?|xml|tei|docx|pdf|epub)(?=(#\d+)*$)", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def marks(labels: Iterable[str | None]) -> dict[str | None, dict[str, Any]]:
    """Keywords of `plot` for each label. Thirty labels differ even in black and white."""
    found: dict[str | None, dict[str, Any]] = {None: {"color": FAINT, "marker": "."}}
    for number, label in enumerate(sorted({label for label in labels if label is not None})):
        round_, shape = divmod(number, len(_SHAPES))
        colour, fill = COLOURS[number % len(COLOURS)], _FILLS[round_ % len(_FILLS)]
        found[label] = {"color": colour, "marker": _SHAPES[shape], "fillstyle": fill}
    return found


def of_map(result: StyleMap) -> tuple[list[str | None], dict[str | None, dict[str, Any]]]:
    """The label under which each text is drawn, and the keywords of `plot` for each such label."""
    styles = {label: {"markersize": 6.5} | style for label, style in marks(result.labels).items()}
    labels = [QUESTIONED if text.questioned else text.label for text in result.texts]
    return labels, styles | ({QUESTIONED: _QUESTIONED_MARK} if result.questioned else {})


def shown_apart(names: Sequence[str], width: int = 44) -> list[str]:
    """The names as `shown`, but with whatever it takes to tell each from the others."""
    bare = {name: _UNPRINTABLE.sub(" ", _EXTENSION.sub("", name)) for name in names}
    holders = Counter(bare.values())
    bare = {name: form if holders[form] == 1 else _UNPRINTABLE.sub(" ", name) for name, form in bare.items()}
    short = shortened(bare.values(), width)
    return [short[bare[name]] for name in names]


def shown(name: str, width: int = 44) -> str:
    """A name as a picture shows it: without a file's extension, and cut in the middle if it is long."""
    return cut(_UNPRINTABLE.sub(" ", _EXTENSION.sub("", name)), width)


def literal(name: str) -> dict[str, Any]:
    """Keywords of `text` under which a dollar sign is no formula, and any script finds an installed font."""
    fonts = dict.fromkeys(_font_with(character) for character in name if not character.isascii())
    return {"parse_math": False, "usetex": False, "fontfamily": [*dict.fromkeys((_BASE_FONT, *fonts)), "sans-serif"]}


@cache
def _fonts() -> list[tuple[str, Any]]:
    upright = [x for x in font_manager.fontManager.ttflist if x.style == "normal" and x.weight in (400, "normal")]
    # The last-resort font has every character, but only as a box.
    usable = [entry for entry in upright if "Last Resort" not in entry.name and "Emoji" not in entry.name]
    ordered = sorted(usable, key=lambda entry: (entry.name != _BASE_FONT, "Sans" not in entry.name, entry.name))
    return [(entry.name, entry.fname) for entry in ordered]


@cache
def _font_with(character: str) -> str:
    having = (name for name, path in _fonts() if font_manager.get_font(path).get_char_index(ord(character)))
    return next(having, _BASE_FONT)


def legend(axes: Axes, by_label: dict[Any, dict[str, Any]], **place: Any) -> None:
    """Draw the legend, by default to the right of the axes. It is left out if there are very many labels."""
    styles = {label: style for label, style in by_label.items() if label is not None}
    if not 0 < len(styles) <= _MOST_IN_LEGEND:
        return
    no_line: dict[str, Any] = {"linestyle": "none"}
    handles = [Line2D([], [], **(no_line | style)) for style in styles.values()]
    place = place or {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "ncols": -(-len(styles) // _LEGEND_ROWS)}
    drawn = axes.legend(handles, ["label"] * len(handles), frameon=False, fontsize=9, **place)
    for text, name in zip(drawn.get_texts(), shown_apart(list(styles)), strict=True):
        text.set(text=name, **literal(name))


def bare(axes: Axes, kept: Sequence[str] = ("left", "bottom")) -> None:
    for side, spine in axes.spines.items():
        spine.set(visible=side in kept, color=FAINT)
    axes.tick_params(colors=FAINT, labelcolor=INK, labelsize=9)
