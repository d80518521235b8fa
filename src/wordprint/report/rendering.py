"""Filling templates. Everything that goes into one is escaped, and cannot reverse the text around it."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from wordprint.report import charts, shares
from wordprint.report.highlights import excerpt
from wordprint.runtime.wording import counted

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _printable(value: Any) -> Any:
    return type(value)(_UNPRINTABLE.sub(" ", value)) if type(value) in (str, Markup) else value


def _clip(text: object, width: int = 60) -> str:
    """Cut in the middle: names often differ only at the end."""
    line = " ".join(str(text).split())
    return line if len(line) <= width else f"{line[: width // 2]}…{line[1 - width // 2 :]}"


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
        "percent": shares.percent,
        "chance": shares.chance,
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
    shared = {"layout": f"{layout}.html", "quotes": quotes, "contents": []}
    return _environment().get_template(f"{template}.html").render(shared | values)
