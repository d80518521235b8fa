"""A result as one self-contained HTML page."""

from pathlib import Path
from typing import Any

from wordprint.errors import SettingError
from wordprint.runtime import progress
from wordprint.runtime.files import PathLike, check_output, replacing


def check_report(path: PathLike) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise SettingError(f"{path}: a report is a web page. Give it a name that ends in .html.")
    check_output(path)


def write_report(result: Any, path: PathLike, quotes: bool = True) -> None:
    """Write a result as one self-contained HTML page.

    Args:
        result: A model, or the result of `fit`, `evaluate`, `compare`, `audit`, `shares`, `drift`, `attribute`,
            `verify`, `map_texts` or `contrast`.
        path: The file to write. Its name must end in .html.
        quotes: If False, the page holds no text, excerpt, rare word, row id or file name. Labels are still named.
    """
    from wordprint.analysis.diagnosis.run import diagnose
    from wordprint.report.rendering import render
    from wordprint.report.subjects import subject

    check_report(path)
    progress.advance("Writing the report")
    if (found := subject(result, quotes, diagnose(result, quotes), plots=True)) is None:
        raise SettingError(
            f"A {type(result).__name__} has no report. Pass the result of train, evaluate, compare, audit, shares, "
            "drift, attribute, verify, map_texts or contrast."
        )
    template, values = found
    page = render(template, "page", quotes, **values)
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", newline="\n")
