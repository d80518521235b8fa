"""The files in a folder or an archive, in an order that is the same on every system."""

import heapq
import os
import shutil
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from lzma import LZMAError
from pathlib import Path
from typing import IO

from wordprint.errors import DataError
from wordprint.io.documents import limits
from wordprint.io.limits import changed

TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_SYSTEM = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information", "icon\r"}


@dataclass(frozen=True, slots=True)
class File:
    parts: tuple[str, ...]
    """Its folders and its name, below the folder or archive that was given."""
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def path(self) -> str:
        return "/".join(self.parts)


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *TARS))


@contextmanager
def listing(path: Path) -> Iterator[list[File]]:
    """Every file but the hidden and system ones, sorted by code point. They can be read inside the block."""
    with ExitStack() as stack:
        if path.is_dir():
            files = _walk(path)
        elif not path.exists():
            raise DataError(f"{path}: no such file or folder.")
        elif is_archive(path):
            files = iter(_unpack(path, stack))
        else:
            files = iter([File((_portable(path.name),), partial(_read_file, str(path)))])
        found = []
        for file in files:
            found.append(file)
            _check_count(path, len(found))
        yield sorted(found, key=lambda file: file.parts)


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """One file of a zip, and never more bytes than its header declares."""
    limits.check_size(member.filename, member.file_size)
    if member.flag_bits & 1:
        raise DataError(f"{member.filename}: protected by a password.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile cannot bound the others
        raise DataError(f"{member.filename}: not packed by the usual zip method. Unpack it and give the folder.")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise DataError(f"{member.filename}: damaged in the archive.") from error


def _check_count(path: Path, files: int) -> None:
    if files > limits.FILES:
        raise DataError(f"{path}: holds over {limits.FILES:,} files, which is the limit. Put the texts in a table.")


def _check_depth(path: Path, folders: int) -> None:
    if folders > limits.DEPTH:
        raise DataError(f"{path}: nested over {limits.DEPTH} folders deep, which is the limit.")


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _SYSTEM


def _portable(name: str) -> str:
    """macOS stores accents apart from their letters, and Linux allows names that are not Unicode at all."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="backslashreplace"))


def _walk(root: Path) -> Iterator[File]:
    """Links are followed after all real folders, and each folder is read once, so that a loop ends."""
    pending: list[tuple[bool, tuple[str, ...], str]] = [(False, (), str(root))]
    seen = {str(above) for above in root.resolve().parents}
    while pending:
        linked, parts, folder = heapq.heappop(pending)
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        _check_depth(root, len(parts))
        for entry in _entries(folder):
            inner = (*parts, _portable(entry.name))
            try:
                if entry.is_dir():
                    heapq.heappush(pending, (linked or entry.is_symlink(), inner, entry.path))
                    continue
                special = not entry.is_file() and bool(entry.stat())  # Reading a pipe or device may never end.
            except OSError:  # A broken link, which will be counted as unreadable.
                special = False
            if not special:
                yield File(inner, partial(_read_file, entry.path))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            return [entry for entry in scan if not _hidden(entry.name) or _is_mail_folder(entry.path)]
    except OSError as error:
        raise DataError(f"{folder}: cannot be opened ({error.strerror}).") from error


def _is_mail_folder(path: str) -> bool:
    """A maildir keeps its folders under names such as `.Billing`."""
    return all(Path(path, inner).is_dir() for inner in ("cur", "new"))


def _read_file(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path costs as much as reading a tiny file)
            limits.check_size(path, size := os.fstat(stream.fileno()).st_size)
            if len(data := stream.read()) < size:
                raise changed(path)
            return data
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.path.lexists(path):  # It was there when it was listed.
            raise changed(path) from None
        raise DataError(f"{path}: cannot be opened ({error.strerror}).") from error


def _unpack(path: Path, stack: ExitStack) -> list[File]:
    """The members of an archive. Nothing is written under a member's name, so a name such as `../x` does no harm."""
    try:
        files = list(_zip(path, stack) if path.suffix.lower() == ".zip" else _tar(path, stack))
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, LZMAError, EOFError, OSError, UnicodeError) as error:
        raise DataError(f"{path}: cannot be unpacked. It may be damaged, or only partly downloaded.") from error
    # Packing a folder puts everything under that folder's name.
    if len({file.parts[0] for file in files}) == 1 and all(len(file.parts) > 1 for file in files):
        return [replace(file, parts=file.parts[1:]) for file in files]
    return files


def _member_parts(path: Path, name: str) -> tuple[str, ...]:
    """A member's folders and name; nothing if it is hidden."""
    parts = tuple(part for part in _portable(name).replace("\\", "/").split("/") if part not in ("", ".", ".."))
    _check_depth(path, len(parts) - 1)
    in_maildir = parts[-2:-1] in (("cur",), ("new",))
    return () if any(map(_hidden, (*parts[:-3], parts[-1]) if in_maildir else parts)) else parts


def _zip(path: Path, stack: ExitStack) -> Iterator[File]:
    archive = stack.enter_context(zipfile.ZipFile(path))
    limits.check_unpacked(str(path), path.stat().st_size, sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:
            # macOS and Info-ZIP write UTF-8 names without setting the flag that says so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        is_link = member.external_attr >> 28 == 0o12
        if not name.endswith(("/", "\\")) and not is_link and (parts := _member_parts(path, name)):
            yield File(parts, partial(read_member, archive, member))


def _tar(path: Path, stack: ExitStack) -> Iterator[File]:
    """A compressed tar can only be read from start to end, so it is unpacked once into one temporary file."""
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    packed = path.stat().st_size
    places: dict[str, tuple[int, int]] = {}
    with tarfile.open(path, encoding="utf-8") as archive:
        for count, member in enumerate(archive, 1):
            _check_count(path, count)
            limits.check_unpacked(str(path), packed, max(member.offset_data, spool.tell()) + member.size)
            if member.isfile() and (stream := archive.extractfile(member)):
                places[member.name] = (spool.tell(), member.size)
                shutil.copyfileobj(stream, spool)
            elif member.islnk() and member.linkname in places:
                places[member.name] = places[member.linkname]
    for name, (offset, size) in places.items():
        if parts := _member_parts(path, name):
            yield File(parts, partial(_read_spooled, spool, name, offset, size))


def _read_spooled(spool: IO[bytes], name: str, offset: int, size: int) -> bytes:
    limits.check_size(name, size)
    spool.seek(offset)
    return spool.read(size)
