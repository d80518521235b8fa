"""Files that are known but are not read. Each gets a message that says what it is and what to do."""

import re

from wordprint.errors import DataError
from wordprint.io import column_names
from wordprint.io.exports.rows import holds_lists, objects, parsed
from wordprint.io.options import ReadOptions
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.lines import PREFIX
from wordprint.io.tables.raw import RawTable

_ARFF = re.compile(r"\ufeff?(?:\s*%[^\n]*\n)*\s*@relation\s[^\n]*\n(?:\s*%[^\n]*\n)*\s*@attribute\s", re.IGNORECASE)
# `1/2/25, 10:00 - Ann: ...` and `[1/2/25, 10:00:00] Ann: ...` are WhatsApp's, and `[10:00] <ann> ...` is IRC's.
_MESSAGE = re.compile(
    r"^\W{0,3}(?:\d{1,4}[./-]\d\d?[./-]\d{1,4},? )?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[ap]\.?\s?m\.?)?"
    r"(?:(?:\]| -) [^:\n]{1,50}: |\]? <[^>\n]{1,30}> )",
    re.IGNORECASE | re.MULTILINE,
)


def refuse_file(source: TableFile, options: ReadOptions) -> None:
    start = source.start(4096).decode(errors="replace")
    if source.extension == ".arff" or _ARFF.match(start):
        raise DataError(
            f"{source.name} is a Weka ARFF file, which is not read. "
            "Load it with Python's liac-arff package, and save its rows as CSV with the columns text and label."
        )
    # A header, a tab or a fastText label would make it a table whose texts are messages.
    plain = re.match(r"\W*\d", start) and "\t" not in start and PREFIX not in start
    if options.labelled and plain and 3 * len(_MESSAGE.findall(start)) > max(3, start.count("\n")):
        raise DataError(
            f"{source.name} is a chat log, which is not read. "
            "Save it as CSV with a row for each message: its words as text, and its sender or topic as label."
        )


def refuse_table(table: RawTable, options: ReadOptions) -> None:
    """Refuse conversations, unless the table has a text beside them."""
    column = next((x for x in ("messages", "conversations", "conversation") if holds_lists(table, x)), None)
    if not column or options.text or column_names.TEXT & set(map(column_names.key, table.schema.names)):
        return
    first = next((cell for batch, _ in table.batches() for cell in batch[column].slice(0, 1).to_pylist()), None)
    if any("role" in turn or "from" in turn for turn in objects(parsed(first))):
        raise DataError(
            f"{table.name} is a chat log, with a conversation in each row, which is not read. "
            "Save the message to classify in a column named text, and its label in one named label."
        )
