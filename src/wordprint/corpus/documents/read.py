"""Reading a folder, an archive or one document as a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordprint.corpus import segment
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.documents.attributes import gather
from wordprint.corpus.documents.blogs import Blog, read_blog
from wordprint.corpus.documents.formats import MARKED_UP, document_text
from wordprint.corpus.documents.listing import File, is_archive, listing
from wordprint.corpus.documents.roles import describe
from wordprint.corpus.documents.selection import counted, select, some
from wordprint.corpus.options import ReadOptions
from wordprint.errors import DataError, SettingError
from wordprint.runtime import progress

_BATCH_BYTES = 4 * 2**20
_STAGE = "Reading documents"


@dataclass(frozen=True)
class _Opened:
    position: int
    content: str | Blog


def is_documents(path: Path) -> bool:
    """Whether this is a folder, an archive or a marked-up document. A .txt file could also be a table."""
    return path.is_dir() or is_archive(path) or path.suffix.lower() in MARKED_UP


def scan_documents(path: Path, options: ReadOptions) -> Iterator[Corpus]:
    """Batches with one schema, cut to `options.unit`. The last batch's origin has all the notes."""
    unit = segment.check_unit(options.unit) or "document"
    if options.text:
        raise SettingError(f"{path}: --text chooses a column of a table, and these are documents. Leave it out.")
    with listing(path) as everything:
        files, notes = select(path, everything, options.metadata)
        found = gather(path, files, options)
        described = describe(path, files, found, options)
        faults: list[str] = []
        done = 0
        for opened in _open(files, found.blogs, options.encoding, faults):
            if not opened:
                raise DataError(faults[0] if len(files) == 1 else f"{path}: no file could be read. {faults[0]}")
            unreadable = [f"Could not read {counted(faults, 'file')}. {some(faults, 10, ' ')}"] if faults else []
            rows = described.take(np.array([document.position for document in opened]))
            origin = replace(rows.origin, notes=(*notes, *found.notes, *unreadable))
            yield _batch(Corpus(rows.table, origin), [document.content for document in opened], unit, done)
            done += len(opened)


def _open(files: list[File], blogs: bool, encoding: str | None, faults: list[str]) -> Iterator[list[_Opened]]:
    """The files' contents, a few MB at a time. A full batch waits for the next document, so the last sees every fault."""
    opened: list[_Opened] = []
    size = 0
    progress.advance(_STAGE, 0, len(files))
    for position, file in enumerate(files):
        try:
            data = file.read()
            content = read_blog(data, file.path, encoding) if blogs else document_text(data, file.path, encoding)
        except DataError as error:
            faults.append(str(error))
        else:
            if size >= _BATCH_BYTES:
                yield opened
                opened, size = [], 0
            opened.append(_Opened(position, content))
            size += len(data) + 100
        if len(files) < 1000 or position % 50 == 0 or position == len(files) - 1:
            progress.advance(_STAGE, position + 1, len(files))
    yield opened


def _batch(rows: Corpus, contents: list[str | Blog], unit: str, first_document: int) -> Corpus:
    blogs = [content for content in contents if isinstance(content, Blog)]
    if blogs and unit == "post":
        bare = replace(rows, table=rows.table.add_column(0, "text", pa.nulls(len(rows))))
        posts = segment.spread(bare, [blog.posts or [""] for blog in blogs], unit, first_document)
        dates = pa.array([date for blog in blogs for date in blog.dates or [None]], pa.string())
        return posts if posts.has("date") else replace(posts, table=posts.table.append_column("date", dates))
    texts = pa.array([content if isinstance(content, str) else content.text for content in contents], pa.large_string())
    return segment.cut(replace(rows, table=rows.table.add_column(0, "text", texts)), unit, first_document)
