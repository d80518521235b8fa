"""Filling templates. Everything that goes into one is escaped, and cannot reverse the text around it."""

import re
from base64 import b64encode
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


# For the page that is being filled: the short form of each name, by the width that it is cut to.
_forms: ContextVar[dict[int, dict[str, str]]] = ContextVar("forms")


def _clip(text: object, width: int = 60) -> str:
    return _forms.get().setdefault(width, {}).setdefault(str(text), short_names.cut(str(text), width))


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
    token = _forms.set({})
    try:
        page, cut = fill(), _forms.get()
        _forms.set({width: short_names.shortened(names, width) for width, names in cut.items()})
        return page if _forms.get() == cut else fill()
    finally:
        _forms.reset(token)
