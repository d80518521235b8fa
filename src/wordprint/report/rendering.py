"""Filling templates. Everything that goes into one is escaped, and cannot reverse the text around it."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from wordprint.analysis.locations import excerpt
from wordprint.report import charts, percentages
from wordprint.report.highlights import Stretch, passage
from wordprint.runtime import short_names
from wordprint.runtime.wording import counted

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _printable(value: Any) -> Any:
    return type(value)(_UNPRINTABLE.sub(" ", value)) if type(value) in (str, Markup) else value


class _ShortNames:
    """The names that one page cuts, by the width that they are cut to."""

    def __init__(self) -> None:
        self._forms: dict[int, dict[str, str]] = defaultdict(dict)

    def form(self, name: str, width: int) -> str:
        return self._forms[width].setdefault(name, short_names.cut(name, width))

    def tell_apart(self) -> bool:
        """Change the forms that two names share, and say whether there were any."""
        before = dict(self._forms)
        self._forms |= {width: short_names.shortened(forms, width) for width, forms in before.items()}
        return self._forms != before


_short_names: ContextVar[_ShortNames] = ContextVar("short_names")


def _clip(text: object, width: int = 60) -> str:
    return _short_names.get().form(str(text), width)


def _name(text: object, width: int = 60) -> Markup:
    """A label or an id, whose direction is its own. A line may break after an underscore."""
    return Markup("<bdi>{}</bdi>").format(Markup("_<wbr>").join(_clip(text, width).split("_")))


def _text_name(id_: str) -> Markup:
    """In a sentence, where a bare row number would read as a count."""
    return Markup("text ") * id_.isdecimal() + _name(id_)


def _names(texts: Iterable[object], most: int = 5) -> Markup:
    listed = list(texts)
    shown = [*map(_name, listed[:most]), *[f"{len(listed) - most:,} more"] * (len(listed) > most)]
    return Markup(" and ").join(filter(None, [Markup(", ").join(shown[:-1]), *shown[-1:]]))


@cache
def _asset(name: str) -> Markup:
    return Markup((files("wordprint.report") / "templates" / name).read_text("utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("wordprint.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    environment.filters |= {
        "name": _name,
        "names": _names,
        "text_name": _text_name,
        "clip": _clip,
        "excerpt": excerpt,
        "passage": passage,
        "unshaded": Stretch,
        "percent": percentages.percent,
        "chance": percentages.chance,
        "counted": counted,
        "number": "{:,}".format,
        "points": lambda change: f"{100 * change:+z.1f}".replace("-", "−"),
        "signed": lambda value, digits=2: f"{value:+z.{digits}f}".replace("-", "−"),
        "p_value": lambda p: "<0.001" if p < 0.001 else f"{p:.3f}",
        "digest": lambda script: "sha256-" + b64encode(sha256(script.encode()).digest()).decode(),
    }
    environment.globals |= {"asset": _asset, "frame": charts, "version": lambda: version("wordprint")}
    return environment


def render(template: str, layout: str, quotes: bool, **values: Any) -> str:
    """`layout` is page, for a whole document, or notebook, for only the verdict and the overview."""

    def fill() -> str:
        shared = {"layout": f"{layout}.html", "quotes": quotes, "contents": []}
        return _environment().get_template(f"{template}.html").render(shared | values)

    # Only a first pass shows which names are on the page. If two of them were cut to the same form, it takes another.
    token = _short_names.set(on_page := _ShortNames())
    try:
        page = fill()
        return fill() if on_page.tell_apart() else page
    finally:
        _short_names.reset(token)
