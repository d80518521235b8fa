"""Dialogflow agents. Each intent's training phrases are a JSON file, whose path gives the intent."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

from wordprint.errors import DataError
from wordprint.io.exports.intents import joined_parts
from wordprint.io.exports.rows import from_rows, holds_lists, numbered_records, parsed
from wordprint.io.options import ReadOptions
from wordprint.io.tables.file import TableFile
from wordprint.io.tables.raw import RawTable

# The first form is that of Dialogflow ES, and the second that of CX.
_PHRASES = re.compile(r"(?<![^/\\])([^/\\]+)(?:_usersays_|[/\\]trainingPhrases[/\\])[\w-]+\.json$")


def data_files(folder: Path) -> list[Path]:
    intents = folder if folder.name == "intents" else folder / "intents"
    return [*intents.glob("*_usersays_*.json"), *intents.glob("*/trainingPhrases/*.json")]


def refuse_archive(source: TableFile) -> None:
    if source.path.suffix.lower() != ".zip":
        return
    try:
        with zipfile.ZipFile(source.path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, OSError):
        return  # The reader of archives reports it.
    if any("intents/" in name and _PHRASES.search(name) for name in names):
        raise DataError(f"{source.name} is a Dialogflow agent. Unpack it, and name its folder.")


def adapt(table: RawTable, options: ReadOptions) -> RawTable | None:
    column = next((name for name in ("data", "parts") if holds_lists(table, name)), None)
    if not (found := _PHRASES.search(table.name)) or not (column or table.schema.names == ["text"]):
        return None
    phrases = [joined_parts(parsed(row[column])) if column else row["text"] for row, _ in numbered_records(table)]
    rows = [{"text": phrase, "intent": found[1]} for phrase in phrases]
    return replace(from_rows(table, rows, [None], columns=("text", "intent")), label_columns=("intent",))
