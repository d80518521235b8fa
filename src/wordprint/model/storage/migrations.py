"""Bringing the contents of an older model file up to the present format, one format at a time.

A step changes plain tables and arrays in place. It uses no class of the model, so it never needs to change again.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Table = dict[str, Any]


def _rename(table: Table | None, **new_names: str) -> None:
    for old, new in new_names.items():
        if table and old in table:
            table[new] = table.pop(old)


def _format_1_to_2(model: Table, _arrays: dict[str, np.ndarray]) -> None:
    _rename(model, curve="precision_curve", known="seen_label_rate")
    _rename(model["precision_curve"], evidence="effective_rows")
    _rename(model["pooling"], doubt="smoothing")
    _rename(model["ensemble"], readers="extractors")
    for extractor in model["ensemble"]["extractors"]:
        _rename(extractor, familiar="closeness")
        _rename(extractor["closeness"], unusual="first_percentile", typical="embedding_median", unrelated="trust_range")
        # Format 1 judged each source alone. With no slope, the mean over sources never lowers a confidence.
        extractor["closeness"] |= {"median": 0.0, "slope": 0.0}
    for member in model["ensemble"]["members"]:
        _rename(member, feeds="blocks")
        for block in member["blocks"]:
            _rename(block, block="name", reader="extractor")


_STEPS: dict[int, Callable[[Table, dict[str, np.ndarray]], None]] = {1: _format_1_to_2}
FORMAT = max(_STEPS) + 1


def migrate(model: Table, arrays: dict[str, np.ndarray], stored_format: int) -> None:
    """Change a file's structure and arrays from the format in which they were stored to `FORMAT`."""
    for number in range(stored_format, FORMAT):
        _STEPS[number](model, arrays)
