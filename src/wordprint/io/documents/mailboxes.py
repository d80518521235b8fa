"""Mail among documents: the messages of an mbox become files, and their headers become attributes."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.documents.attributes import Attributes
from wordprint.io.documents.formats.extract import extension
from wordprint.io.documents.listing import File
from wordprint.io.options import ReadOptions
from wordprint.runtime.wording import listed, option

_MBOX = (".mbox", ".mbx")
_ENVELOPE = re.compile(rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_MOST_HEADERS = 40  # Only this many of the commonest become attributes, besides any that the caller names.
_TEXT = ("subject", "body")


def is_mail(path: Path) -> bool:
    """Whether a file is one message or an mbox. Thunderbird's have no extension."""
    if extension(path.name) in (".eml", *_MBOX):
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
    bare = next((file for file in files if not extension(file.name)), None)
    kinds = (*_MBOX, "") if bare and _starts_as_mbox(path, bare) else _MBOX
    boxes = {file for file in files if extension(file.name) in kinds or file.name == "mbox"}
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
            folders = tuple(re.sub(r"(?i)\.(mbox|mbx|sbd)$", "", each) for each in folders)
            for number, data in enumerate(_messages(path, file), 1):
                found.append(File((*folders, f"{number}.eml"), partial(_read, spool, spool.tell(), len(data))))
                spool.write(data)
        yield found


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
