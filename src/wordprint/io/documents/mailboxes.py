"""Mail among documents: the messages of an mbox or a maildir become .eml files, and their headers become attributes."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.documents.attributes import Attributes
from wordprint.io.documents.formats.extract import extension
from wordprint.io.documents.listing import File
from wordprint.io.options import ReadOptions
from wordprint.io.tables.file import TableFile
from wordprint.runtime.wording import listed, option

_MBOX = (".mbox", ".mbx", ".mbox.gz", ".mbx.gz")
_ENVELOPE = re.compile(rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d")
_HEADERS = re.compile(rb"(?:[!-9;-~]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++")
_DELIVERED = re.compile(rb"^(?:message-id|received|return-path|mime-version):", re.IGNORECASE | re.MULTILINE)
_MAILDIR_NAME = re.compile(r"\d{9,}[._]\S+\.")  # The time of delivery, a unique part and the host.
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
# No tuning of these constants is recorded, so take them as judgements.
_MOST_HEADERS = 40  # Only this many of the commonest become attributes, besides any that the caller names.
_TRIED_FILES = 3  # If none of the first files with no extension is a mail, the others are not tried.
_TEXT = ("subject", "body")


def is_mail(path: Path) -> bool:
    """Whether a file is one message or an mbox. Thunderbird's have no extension."""
    if path.name.lower().endswith((".eml", *_MBOX)):
        return True
    if extension(path.name) or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_ENVELOPE.match(file.read(200)))


def is_message(file: File) -> bool:
    return extension(file.name) == ".eml"


@contextmanager
def with_messages(path: Path, files: list[File]) -> Iterator[list[File]]:
    """The files, with each mbox as a folder of `1.eml`, `2.eml` and so on. They can be read inside the block."""
    files = _with_bare_messages(files)
    bare = next((file for file in files if not extension(file.name)), None)
    boxes = {file for file in files if file.name.lower().endswith(_MBOX) or file.name == "mbox"}
    if bare and _starts_as_mbox(path, bare):
        boxes |= {file for file in files if not extension(file.name)}
    if not boxes:
        yield files
        return
    with tempfile.TemporaryFile() as spool:
        found: list[File] = []
        for file in files:
            if file not in boxes or not (extension(file.name) or _starts_as_mbox(path, file)):
                found += [file] * (file.name != "table_of_contents")  # Apple Mail puts this index beside an mbox.
                continue
            # Apple Mail exports a mailbox as Name.mbox/mbox.
            folders = file.parts[:-1] if file.name == "mbox" or path.name == file.path else file.parts
            folders = tuple(re.sub(r"(?i)\.(mbox|mbx|sbd)(\.gz)?$", "", each) for each in folders)
            for number, data in enumerate(_messages(path, file), 1):
                found.append(File((*folders, f"{number}.eml"), partial(_read, spool, spool.tell(), len(data))))
                spool.write(data)
        yield found


def _with_bare_messages(files: list[File]) -> list[File]:
    """The files, with `.eml` after the name of each message that a maildir or a mail program saved without it."""
    delivered = {x for x in files if x.parts[-2:-1] in (("cur",), ("new",)) and _MAILDIR_NAME.match(x.name)}
    if delivered:
        # Beside `cur` and `new` lie only the server's indexes, and in `tmp` unfinished deliveries.
        maildirs = {(*file.parts[:-2], *inner) for file in delivered for inner in ((), ("tmp",))}
        return [
            replace(x, parts=(*(each.lstrip(".") for each in x.parts[:-2]), f"{x.name}.eml")) if x in delivered else x
            for x in files
            if x.parts[:-1] not in maildirs
        ]
    bare = (file for file in files if not extension(file.name))
    if not any(map(_starts_as_message, islice(bare, _TRIED_FILES))):
        return files
    return [
        replace(x, parts=(*x.parts[:-1], f"{x.name}.eml")) if not extension(x.name) and _starts_as_message(x) else x
        for x in files
    ]


def _starts_as_message(file: File) -> bool:
    """Whether the file opens with headers, one of which only a mail program writes."""
    try:
        headers = _HEADERS.match(file.read())
    except DataError:  # It is reported when the documents are read.
        return False
    return bool(headers and _DELIVERED.search(headers[0]))


def _starts_as_mbox(path: Path, file: File) -> bool:
    on_disk = _on_disk(path, file)
    try:
        return is_mail(on_disk) if on_disk else bool(_ENVELOPE.match(file.read()))
    except (DataError, OSError):  # It is reported when the documents are read.
        return False


def _on_disk(path: Path, file: File) -> Path | None:
    found = path if path.name == file.path and path.is_file() else path.joinpath(*file.parts)
    return found if found.is_file() else None


def _messages(path: Path, file: File) -> Iterator[bytes]:
    import mailbox

    with ExitStack() as stack:
        if (source := _on_disk(path, file)) is None:
            source = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wordprint-")), "mbox")
            source.write_bytes(file.read())
        if extension(file.name) == ".gz":
            packed = TableFile(source, file.path)
            source = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wordprint-")), "mbox")
            with source.open("wb") as unpacked:
                unpacked.writelines(packed.chunks())
        with source.open("rb") as start:
            if start.read(200).lstrip()[:5] not in (b"From ", b""):
                raise DataError(
                    f"{file.path} is no mbox: it does not start with 'From '. If it is one mail, name it .eml."
                )
        box = stack.enter_context(closing(mailbox.mbox(source, create=False)))
        for key in box.iterkeys():
            yield _ESCAPED_FROM.sub(rb"\1", box.get_bytes(key))


def _read(spool: IO[bytes], offset: int, size: int) -> bytes:
    spool.seek(offset)
    return spool.read(size)


def add_headers(path: Path, found: Attributes, files: list[File], options: ReadOptions) -> tuple[str, ...]:
    """Add the mails' headers to the attributes. Return the fields that make a mail's text, if there is mail."""
    if not any(map(is_message, files)):
        return ()
    from wordprint.io.documents.formats.mail import read_headers

    def headers_of(file: File) -> dict[str, str]:
        try:
            return read_headers(file.read(), file.path, options.encoding) if is_message(file) else {}
        except DataError:  # It is reported when the documents are read.
            return {}

    headers, like = list(map(headers_of, files)), options.like
    counts = Counter(key for each in headers for key in each)
    index = column_names.Index([*_TEXT, *counts])
    roles = (options.label, options.group, options.id, options.time, like.label if like else None)
    named = map(index.match, filter(None, roles))
    taken = column_names.RESERVED | set(map(column_names.key, found.columns))
    for key in (*(key for key, _ in counts.most_common(_MOST_HEADERS)), *named):
        if key and column_names.key(key) not in taken:
            found.columns[key] = [each.get(key) for each in headers]
    if options.text in ((), ("text",)):
        trained = like.text if like and like.documents else ()
        return trained or tuple(field for field in _TEXT if field != index.match(options.label or ""))
    if unknown := [field for field in options.text if not index.match(field)]:
        known = listed(dict.fromkeys([*_TEXT, *counts]))
        raise SettingError(f"{path}: {option('text', unknown[0])} is no part of these mails. Choose among {known}.")
    return tuple(filter(None, map(index.match, options.text)))
