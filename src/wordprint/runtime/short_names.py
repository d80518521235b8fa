"""Cutting long labels and ids to fit, on pages and in the terminal, so that different names never look the same."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

from wordprint.runtime.wording import listed

_WIDTH = 40


def cut(name: str, width: int) -> str:
    """On one line, and without its middle: names often differ only at the start or the end."""
    line = " ".join(name.split())
    return line if len(line) <= width else f"{line[: width // 2]}…{line[1 - width // 2 :]}"


def _around(name: str, place: int, width: int) -> str:
    """The start, the end, and the stretch that begins just before `place`."""
    edge, line = width // 5, " ".join(name.split())
    middle = width - 2 * edge - 2
    start = max(place - middle // 3, edge)
    rest = line[start + middle :]
    head = line[:edge] + "…" * (start > edge) + line[start : start + middle]
    return head + (rest if len(rest) <= edge + 1 else f"…{rest[-edge:]}")


def _sharing(short: dict[str, str]) -> list[list[str]]:
    """The sets of names that have the same short form."""
    by_form = defaultdict(list)
    for name, form in short.items():
        by_form[form].append(name)
    return [names for names in by_form.values() if len(names) > 1]


def shortened(names: Iterable[str], width: int = _WIDTH) -> dict[str, str]:
    """The short form of each name. Where two would be equal, each shows where they differ or, failing that, all."""
    short = {name: cut(name, width) for name in names}
    for alike in _sharing(short):
        columns = zip_longest(*(" ".join(name.split()) for name in alike))
        place = next((place for place, letters in enumerate(columns) if len(set(letters)) > 1), 0)
        short |= {name: _around(name, place, width) for name in alike if short[name] != name}
    return short | {name: name for alike in _sharing(short) for name in alike}


def some(names: Iterable[str], most: int = 5) -> str:
    """The short forms of the first names, and how many more there are."""
    return listed(shortened(names).values(), most)
