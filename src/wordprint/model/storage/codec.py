"""Dataclasses to and from plain tables, checked against their type annotations. Recipes and model files share this."""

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
from wordprint.model.storage.kinds import KINDS, class_of, kind_of

Arrays = dict[str, np.ndarray]

_DESCRIPTIONS = {int: "a whole number", float: "a number", bool: "true or false", str: "text in quotes"}
_hints = cache(get_type_hints)


def dump(value: Any, arrays: Arrays | None = None) -> Any:
    """Plain data. Arrays move to `arrays` and leave their name. TOML has no None, so a default of None is left out."""
    if is_dataclass(value):
        kind = kind_of(value)
        table = {"kind": kind} if kind else {}
        for each in fields(value):
            item = getattr(value, each.name)
            if "detail" not in each.metadata and not (item is None and each.default is None):
                table[each.name] = dump(item, arrays)
        return table
    if isinstance(value, np.ndarray) and arrays is not None:
        name = f"{len(arrays):04d}"
        arrays[name] = np.ascontiguousarray(value)
        return name
    if isinstance(value, Mapping):
        return {key: dump(item, arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [dump(item, arrays) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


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
            _fail(place, f"{value!r} is not a choice. {suggest(str(value), map(str, arguments))}")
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
        return (arrays or {})[value]
    if hint in KINDS:
        settings = dict(_table(value, place))
        kind = settings.pop("kind", None)
        if not isinstance(kind, str) or kind not in KINDS[hint]:
            problem = "needs a kind." if kind is None else f"no kind is called {kind}."
            _fail(place, f"{problem} {suggest(str(kind), KINDS[hint])}")
        return _load_fields(class_of(hint, kind), settings, place, arrays)
    if is_dataclass(hint):
        return _load_fields(hint, _table(value, place), place, arrays)
    if hint is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if type(value) is not hint or hint is float:
        _fail(place, f"must be {_DESCRIPTIONS[hint]}, not {value!r}.")
    return value


def _fail(place: str, problem: str) -> NoReturn:
    raise SettingError(f"{place.lstrip('.')}: {problem}" if place else problem)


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
    known = {each.name: each for each in fields(cls) if "detail" not in each.metadata}
    table = {key: item for key, item in table.items() if not (key == "kind" and item == kind_of(object.__new__(cls)))}
    for key in table:
        if key not in known:
            _fail(place, f"no setting is called {key}. {suggest(key, known)}")
    for name, each in known.items():
        if name not in table and each.default is MISSING and each.default_factory is MISSING:
            _fail(place, f"{name} is missing.")
    settings = {key: load(_hints(cls)[key], item, f"{place}.{key}", arrays) for key, item in table.items()}
    try:
        return cls(**settings)
    except SettingError as error:
        _fail(place, str(error))
