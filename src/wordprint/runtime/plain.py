"""Results as plain data, for JSON."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

DETAIL = {"detail": True}
"""Metadata for a field that is for programs and reports, and is left out of JSON and of model files."""


def plain(value: Any) -> Any:
    """Dataclasses become dicts, tuples and arrays lists, and numbers that JSON lacks None."""
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value) if "detail" not in each.metadata}
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
