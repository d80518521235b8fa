"""--report and --no-quotes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from wordprint.cli import outputs


@dataclass
class Report:
    """The command checks `path` with its other outputs, and sets `result` once what it saves is safe."""

    path: str | None
    quotes: bool
    result: Any = None

    def write(self) -> None:
        if self.path and self.result is not None:
            from wordprint.report.pages import write_report

            write_report(self.result, self.path, self.quotes)
            outputs.wrote("the report", self.path)


def report(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets `report`, a Report. The page is written last, so that its failure loses nothing else.

    Put this below `resources`, whose limits then hold for the page too.
    """

    @click.option("--report", "page", metavar="FILE.html", help="Also write the result as one self-contained page.")
    @click.option("--no-quotes", is_flag=True, help="Keep texts, rare words, ids and file names out of the report.")
    @wraps(command)
    def with_report(page: str | None, no_quotes: bool, **flags: Any) -> Any:
        if page is not None:
            from wordprint.report.pages import check_report

            check_report(page)
        elif no_quotes:
            raise click.UsageError("--no-quotes is about the report. Add --report FILE.html.")
        wanted = Report(page, not no_quotes)
        try:
            status = command(report=wanted, **flags)
        except BrokenPipeError:  # Whoever reads only the first lines still asked for the page.
            wanted.write()
            raise
        wanted.write()
        return status

    return with_report
