"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula."""

import re

# A cell that already has apostrophes there gets one more, so that `unguard` undoes `guard` for every cell.
_FORMULA = re.compile(r"'*+\s*+(?![+-](?:\d++[.,]?\d*+|\.\d++)(?:[eE][+-]?\d++)?\Z)[=+\-@].", re.DOTALL)


def guard(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
