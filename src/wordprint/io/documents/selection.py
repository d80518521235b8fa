"""Telling the documents in a folder from the files that lie beside them."""

import re
from pathlib import Path

from wordprint.errors import DataError
from wordprint.io.documents.formats import blogs
from wordprint.io.documents.formats.extract import MARKED_UP, PLAIN, extension, stem
from wordprint.io.documents.listing import File
from wordprint.runtime.wording import counted, listed

_ABOUT = re.compile(r"read[ _-]?me(?:[._-].*)?|licen[cs]e|copying|changelog|citation|makefile|metadata", re.IGNORECASE)
_TABLES = (".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx")


def select(path: Path, files: list[File], metadata: str | None) -> tuple[list[File], list[str]]:
    """The documents among `files`, and a note on the rest."""
    if len(files) == 1 and path.is_file() and extension(path.name) in PLAIN + MARKED_UP:
        return files, []
    if metadata:
        files = [file for file in files if file.name != Path(metadata).name]
    wanted = [extension(file.name) in PLAIN + MARKED_UP and not _ABOUT.fullmatch(stem(file.name)) for file in files]
    bloggers = [bool(blogs.NAME.fullmatch(file.name)) for file in files]
    if 2 * sum(bloggers) > sum(wanted):
        wanted = bloggers
    documents = [file for file, keep in zip(files, wanted, strict=True) if keep]
    others = [file.path for file, keep in zip(files, wanted, strict=True) if not keep]
    if not documents:
        raise DataError(f"{path}: {_nothing_to_read(path, others)}")
    note = f"Passed over {counted(len(others), 'file')} beside the documents: {listed(others, 3)}."
    return documents, [note] if others else []


def _nothing_to_read(path: Path, others: list[str]) -> str:
    if not others:
        return "holds no files, or only hidden ones."
    if tables := [name for name in others if extension(name) in _TABLES]:
        way = "Give the path of one table." if path.is_dir() else "Unpack it, and give the path of one table."
        return f"holds tables ({listed(tables, 3)}) but no documents. {way}"
    return f"holds no documents, only {listed(others, 3)}. Save them as .txt, .md, .html, .xml, .docx, .epub or .pdf."
