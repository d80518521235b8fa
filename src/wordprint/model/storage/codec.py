"""Objects to and from the plain tables of the schema, with their types checked. Recipes and model files share this."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from difflib import get_close_matches
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, NoReturn, Union, get_args, get_origin, get_type_hints

import numpy as np

from wordprint.errors import SettingError
from wordprint.model.storage import deflating
from wordprint.model.storage.schema import KINDS, layout

Arrays = dict[str, np.ndarray]

_DESCRIPTIONS = {int: "a whole number", float: "a number", bool: "true or false", str: "text in quotes"}
_OPTIONAL = "optional"
_hints = cache(get_type_hints)


class SchemaError(SettingError):
    """A value that the schema does not allow. Its arguments are the problem, and advice for whoever wrote the value."""

    def __str__(self) -> str:
        return " ".join(self.args).rstrip()


def dump(value: Any, arrays: Arrays | None = None) -> Any:
    """The value as plain data. Each array is moved to `arrays`, and its name there takes its place.

    An array that compresses well is stored so, and a table with its name, type and shape takes its place.
    """
    if is_dataclass(value):
        kind, required, optional = layout(value.__class__)
        table = ({"kind": kind} if kind else {}) | _dump_fields(value, required, arrays)
        parts = _dump_fields(value, optional, arrays)
        return table | {_OPTIONAL: parts} if parts else table
    if isinstance(value, np.ndarray) and arrays is not None:
        name, value = f"{len(arrays):04d}", np.ascontiguousarray(value)
        if not deflating.shrinks(value):
            arrays[name] = value
            return name
        arrays[name] = deflating.deflate(value)
        return {"deflated": name, "dtype": value.dtype.name, "shape": list(value.shape)}
    if isinstance(value, Mapping):
        return {key: dump(item, arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [dump(item, arrays) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def _dump_fields(value: Any, attributes: dict[str, str], arrays: Arrays | None) -> dict[str, Any]:
    """TOML has no None, so a field is left out where None is both its value and its default."""
    unset = {each.name for each in fields(value) if each.default is None and getattr(value, each.name) is None}
    return {key: dump(getattr(value, name), arrays) for key, name in attributes.items() if name not in unset}


def round_trip(hint: Any, value: Any) -> Any:
    """The value as it would be after saving and loading. A SettingError names any part that would not survive."""
    _check_classes(value, "")
    return load(hint, dump(value))


def _check_classes(value: Any, place: str) -> None:
    """A file holds no code, so a class from outside wordprint would fail to load, or would load as its parent."""
    if isinstance(value, type):
        _fail(place, f"{value.__name__} is a class. Write {value.__name__}().")
    if is_dataclass(value):
        if not type(value).__module__.startswith("wordprint."):
            _fail(
                place,
                f"{type(value).__name__} is not one of wordprint's classes, and a model file holds no code, so a model "
                "with it could not be loaded. Use a built-in class and its settings.",
            )
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, Mapping):
        for key, item in value.items():
            _check_classes(item, f"{place}.{key}")


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a mistyped one, or else all of them."""
    choices = list(known)
    near = get_close_matches(word, choices, 1)
    return f"Did you mean {near[0]}?" if near else f"Choose among {', '.join(choices)}."


def load(hint: Any, value: Any, place: str = "", arrays: Arrays | None = None) -> Any:
    """The value of type `hint` that `dump` would turn into this. A SettingError names the place of any fault."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _load_either(arguments, value, place, arrays)
    if origin is Literal:
        if value not in arguments:
            _fail(place, f"{value!r} is not a choice.", suggest(str(value), map(str, arguments)))
        return value
    if origin is tuple:
        if not isinstance(value, list | tuple):
            _fail(place, f"must be a list in [brackets], not {value!r}.")
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        if len(hints) != len(value):
            _fail(place, f"must be a list of {len(hints)}, not {value!r}.")
        return tuple(load(each, item, place, arrays) for each, item in zip(hints, value, strict=True))
    if origin is dict:
        return {key: load(arguments[1], item, f"{place}.{key}", arrays) for key, item in _table(value, place).items()}
    if hint is np.ndarray:
        if arrays and isinstance(value, dict) and value.keys() == {"deflated", "dtype", "shape"}:
            return deflating.inflate(arrays.pop(value["deflated"]), value["dtype"], value["shape"])
        if not isinstance(value, str):
            _fail(place, "must be the name of an array.")
        return (arrays or {})[value]
    if hint in KINDS:
        kind = _table(value, place).get("kind")
        if not isinstance(kind, str) or kind not in KINDS[hint]:
            problem = "needs a kind." if kind is None else f"no kind is called {kind}."
            _fail(place, problem, suggest(str(kind), KINDS[hint]))
        return _load_fields(KINDS[hint][kind].cls, value, place, arrays)
    if is_dataclass(hint):
        return _load_fields(hint, _table(value, place), place, arrays)
    if hint is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if type(value) is not hint or hint is float:
        _fail(place, f"must be {_DESCRIPTIONS[hint]}, not {value!r}.")
    return value


def _fail(place: str, problem: str, advice: str = "") -> NoReturn:
    raise SchemaError(f"{place.lstrip('.')}: {problem}" if place else problem, advice)


def _table(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        _fail(place, f"must be a table of settings, not {value!r}.")
    for key in value:
        if not isinstance(key, str):
            _fail(place, f"the key {key!r} must be text in quotes.")
    return value


def _load_either(hints: tuple[Any, ...], value: Any, place: str, arrays: Arrays | None) -> Any:
    if value is None and NoneType in hints:
        return None
    *others, last = [hint for hint in hints if hint is not NoneType]
    for hint in others:
        if get_origin(hint) is dict and isinstance(value, dict):  # Its fault says more than the last choice's would.
            return load(hint, value, place, arrays)
        try:
            return load(hint, value, place, arrays)
        except SettingError:
            continue
    return load(last, value, place, arrays)


def _load_fields(cls: Any, table: dict[str, Any], place: str, arrays: Arrays | None) -> Any:
    kind, required, optional = layout(cls)
    table = {key: item for key, item in table.items() if (key, item) != ("kind", kind)}
    parts = _table(table.pop(_OPTIONAL, {}), place) if arrays is not None else {}
    for key in table:
        if key not in required:
            _fail(place, f"no setting is called {key}.", suggest(key, required))
    needed = {each.name for each in fields(cls) if each.default is MISSING and each.default_factory is MISSING}
    for key, name in required.items():
        if key not in table and name in needed:
            _fail(place, f"{key} is missing.")
    settings = {
        attributes[key]: load(_hints(cls)[attributes[key]], item, f"{place}.{key}", arrays)
        for attributes, given in ((required, table), (optional, parts))
        for key, item in given.items()
        if key in attributes
    }
    try:
        return cls(**settings)
    except SettingError as error:
        _fail(place, str(error))
