"""Writing measured tables into docs/benchmarks/."""

import re
from collections.abc import Sequence
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs" / "benchmarks"


def fill(page: str, name: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Replace what lies between `<!-- table: NAME -->` and `<!-- end -->`, and print the table."""
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    lines.insert(1, "|" + "---|" * len(header))
    print("\n".join(lines), end="\n\n", flush=True)
    path = DOCS / f"{page}.md"
    place = re.compile(rf"(<!-- table: {re.escape(name)} -->).*?(<!-- end -->)", re.DOTALL)
    text, found = place.subn(lambda match: "\n".join([match[1], *lines, match[2]]), path.read_text("utf-8"))
    if not found:
        raise LookupError(f"{path} has no place for the table {name}")
    path.write_text(text, "utf-8")
