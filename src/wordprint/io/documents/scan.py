"""Reading a folder, an archive or one document as a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordprint.corpus import arrays, segment
from wordprint.corpus.corpus import Corpus
from wordprint.errors import DataError, SettingError
from wordprint.io.documents.attributes import find_attributes
from wordprint.io.documents.formats.blogs import Blog, post_times, read_blog
from wordprint.io.documents.formats.extract import MARKED_UP, document_text
from wordprint.io.documents.listing import File, is_archive, listing
from wordprint.io.documents.mailboxes import add_headers, is_mail, is_message, with_messages
from wordprint.io.documents.roles import describe
from wordprint.io.documents.selection import select
from wordprint.io.limits import ChangedError
from wordprint.io.options import ReadOptions
from wordprint.runtime import progress
from wordprint.runtime.wording import counted, option

_BATCH_BYTES = 4 * 2**20
_STAGE = "Reading documents"
_MOST_NAMED = 10


@dataclass
class _Opened:
    """The files of one batch. Only the last batch has `faults`, and it has them all."""

    positions: list[int] = field(default_factory=list)
    contents: list[str | Blog] = field(default_factory=list)
    size: int = 0
    faults: list[str] = field(default_factory=list)


def is_documents(path: Path) -> bool:
    """Whether this is a folder, an archive, mail or a marked-up document. A .txt file could also be a table."""
    return path.is_dir() or is_archive(path) or path.suffix.lower() in MARKED_UP or is_mail(path)


def scan_documents(path: Path, options: ReadOptions) -> Iterator[Corpus]:
    """Batches with one schema, cut to `options.unit`. The last batch's origin has all the notes."""
    unit = segment.check_unit(options.unit) or "document"
    batches = _scan(path, options, unit)
    first = next(batches)
    whole = chain([first], batches)
    yield from whole if first.origin.unit else segment.cut_batches(whole, unit, options.like)


def _scan(path: Path, options: ReadOptions, unit: str) -> Iterator[Corpus]:
    """Whole documents, or a blogger's posts."""
    with listing(path) as listed, with_messages(path, listed) as everything:
        files, notes = select(path, everything, options.metadata)
        found = find_attributes(path, files, options)
        fields = add_headers(path, found, files, options)
        if options.text not in ((), ("text",)) and not fields:
            raise SettingError(
                f"{path}: {option('text')} chooses a column of a table, and these are documents. Leave it out."
            )
        posts = found.blogs and unit == "post"
        by_date = posts and options.time == "date"
        described = describe(path, files, found, replace(options, time=None) if by_date else options)
        done = 0
        for opened in _open(files, found.blogs, options.encoding, fields):
            if not opened.positions:
                first = opened.faults[0]
                raise DataError(first if len(files) == 1 else f"{path}: none of its documents can be read. {first}")
            origin = replace(described.origin, text=fields, notes=(*notes, *found.notes, *_unreadable(opened.faults)))
            rows = _rows(described.table, opened.positions)
            if posts:
                yield _posts(Corpus(rows, origin), opened.contents, done, by_date)
            else:
                texts = arrays.strings([each if isinstance(each, str) else each.text for each in opened.contents])
                yield Corpus(rows.add_column(0, "text", texts), origin)
            done += len(opened.positions)


def _open(files: list[File], blogs: bool, encoding: str | None, fields: tuple[str, ...]) -> Iterator[_Opened]:
    """The files' contents, a few MB at a time. A full batch waits for the next document, so the last is not empty."""
    opened, faults = _Opened(), []
    every = len(files) // 1000 + 1
    for position, file in enumerate(files):
        if position % every == 0:
            progress.advance(_STAGE, position, len(files))
        try:
            data = file.read()
            if fields and is_message(file):
                from wordprint.io.documents.formats.mail import mail_text

                content: str | Blog = mail_text(data, file.path, encoding, fields)
            else:
                content = read_blog(data, file.path, encoding) if blogs else document_text(data, file.path, encoding)
        except ChangedError:
            raise
        except DataError as error:
            faults.append(str(error))
            continue
        if opened.size >= _BATCH_BYTES:
            yield opened
            opened = _Opened()
        opened.positions.append(position)
        opened.contents.append(content)
        opened.size += 100 + (len(content) if isinstance(content, str) else len(data))
    progress.advance(_STAGE, len(files), len(files))
    yield replace(opened, faults=faults)


def _rows(table: pa.Table, positions: list[int]) -> pa.Table:
    """Unless a file was left out, a slice will do. `take` loads Arrow's compute functions, which takes 0.1 s."""
    if positions[-1] - positions[0] + 1 == len(positions):
        return table.slice(positions[0], len(positions))
    return table.take(arrays.numbers(np.array(positions)))


def _unreadable(faults: list[str]) -> list[str]:
    if not faults:
        return []
    which = f" The first {_MOST_NAMED} follow." if len(faults) > _MOST_NAMED else ""
    return [f"Left out {counted(len(faults), 'file')} that could not be read.{which}", *faults[:_MOST_NAMED]]


def _posts(bloggers: Corpus, contents: list[str | Blog], first_document: int, by_date: bool) -> Corpus:
    """Unlike cutting a blogger's pooled text, this keeps empty posts, and each post's date."""
    blogs = [content for content in contents if isinstance(content, Blog)]
    posts = segment.spread(bloggers, [blog.posts or [""] for blog in blogs], "post", first_document)
    dates = [date for blog in blogs for date in blog.dates or [None]]
    columns = {name: posts.table[name] for name in posts.table.column_names}
    if by_date:
        columns["time"] = arrays.numbers(post_times(dates))
    else:
        columns.setdefault("date", arrays.strings(dates, pa.string()))
    return Corpus(arrays.table(columns), replace(posts.origin, time="date") if by_date else posts.origin)
