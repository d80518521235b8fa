"""A table's file, compressed or not, as blocks of whole lines in UTF-8."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import IO, cast

from wordprint.errors import DataError
from wordprint.io import limits
from wordprint.text.decode import find_codec, undecodable

_EVIDENCE_BYTES = 1 << 16


def extension(name: str) -> str:
    """`.csv` for `a.csv` and `A.CSV.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True)
class TableFile:
    path: Path
    name: str
    encoding: str | None = None
    member: str | None = None
    """The file to read inside a zip archive."""
    _first_stamp: tuple[int, int, int] | None = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_first_stamp", self._stamp())

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def check_unchanged(self) -> None:
        """Call this after each read. A file that is cut while it is read would otherwise just seem to end."""
        if self._stamp() != self._first_stamp:
            raise limits.changed(self.name)

    @property
    def extension(self) -> str:
        return extension(self.member or self.path.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                file: IO[bytes] = stack.enter_context(self.path.open("rb"))
                if self.member:
                    archive = stack.enter_context(zipfile.ZipFile(file))
                    if archive.getinfo(self.member).flag_bits & 1:
                        raise DataError(f"{self.name} is locked with a password. Unpack it first.")
                    file = stack.enter_context(archive.open(self.member))
                if cast(io.BufferedReader, file).peek(2)[:2] == b"\x1f\x8b":
                    file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
                yield file
            self.check_unchanged()
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
            self.check_unchanged()
            raise DataError(f"{self.name} is damaged or cut short ({error}). Get a fresh copy.") from None
        except OSError as error:
            self.check_unchanged()
            raise DataError(f"{self.name} cannot be read: {error.strerror or error}.") from None

    def start(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        """The unpacked bytes, each chunk ending at a line feed unless a line is very long. A sample takes a `size`."""
        with self.open() as file:
            packed, unpacked = self.path.stat().st_size, 0
            while chunk := file.read(size or limits.BLOCK_BYTES):
                if not chunk.endswith(b"\n"):
                    chunk += file.readline(limits.BLOCK_BYTES)
                self.check_unchanged()
                unpacked += len(chunk)
                limits.check_unpacked(self.name, unpacked, packed)
                yield chunk

    def whole(self) -> bytes:
        chunks, size = [], 0
        for chunk in self.chunks():
            limits.check_whole(self.name, size := size + len(chunk))
            chunks.append(chunk)
        return b"".join(chunks)

    @cached_property
    def codec(self) -> str:
        return find_codec(b"" if self.encoding else self._evidence(), self.name, self.encoding)

    @property
    def notes(self) -> list[str]:
        """Only Unicode can be known for sure from the bytes. Models save this note, so it always names the flag."""
        if self.encoding or self.codec.startswith("utf"):
            return []
        return [f"{self.name} was read as {self.codec}. If its accents look wrong, name the encoding with --encoding."]

    def _evidence(self) -> bytes:
        """The lines that tell encodings apart, wherever in the file they are: those that are not plain ASCII."""
        if b"\n\0" in (start := self.start(_EVIDENCE_BYTES)) or start.count(0) > len(start) // 8 + 1:
            return start  # Two or four bytes a character, which must not be cut at a line feed.
        lines, size = [], 0
        for chunk in self.chunks(4 * _EVIDENCE_BYTES):
            for line in () if chunk.isascii() else filterfalse(bytes.isascii, io.BytesIO(chunk)):
                lines.append(line)
                if (size := size + len(line)) > _EVIDENCE_BYTES:
                    return b"".join(lines)
        # A few accented lines say too little of their language, so some plain ones go with them.
        return b"".join([*lines, *filter(bytes.isascii, io.BytesIO(start[:4096]))]) if lines else b""

    def utf8(self, size: int | None = None) -> Iterator[bytes]:
        """The chunks in UTF-8, with no byte-order mark. Those that were UTF-8 already are checked by `text`."""
        if self.codec in ("utf-8", "utf-8-sig"):
            for number, chunk in enumerate(self.chunks(size)):
                yield chunk if number else chunk.removeprefix(codecs.BOM_UTF8)
            return
        decoder, line = codecs.getincrementaldecoder(self.codec)(), 1
        try:
            for chunk in self.chunks(size):
                text = decoder.decode(chunk)
                yield (text.removeprefix("\ufeff") if line == 1 else text).encode()
                line += text.count("\n")
            yield decoder.decode(b"", final=True).encode()
        except UnicodeError as error:
            raise undecodable(self.name, self.codec, line + chunk.count(b"\n", 0, getattr(error, "start", 0))) from None

    def blocks(self, size: int | None = None) -> Iterator[bytes]:
        """Whole lines in UTF-8, the last of them ended by a line feed like the others. CRLF is left as it is."""
        rest, offset, old_mac = b"", 0, None
        for chunk in self.utf8(size):
            if old_mac is None and (b"\r" in chunk or b"\n" in chunk):
                old_mac = _ends_lines_with_cr(chunk)
            data = rest + (chunk.replace(b"\r", b"\n") if old_mac else chunk)
            if (first if (first := data.find(b"\n")) >= 0 else len(data)) > limits.ROW_BYTES:
                raise limits.long_row(self.place(offset))
            end = data.rfind(b"\n") + 1
            if end:
                yield data[:end]
            rest, offset = data[end:], offset + end
        if rest := rest.removesuffix(b"\x1a"):  # Ctrl-Z ends a file that DOS tools wrote.
            yield rest + b"\n"

    def text(self, block: bytes, offset: int) -> str:
        """A block as text. `offset` is where it begins among the blocks."""
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            raise undecodable(self.name, self.codec, self.line(offset + error.start)) from None

    def lines(self) -> Iterator[list[str]]:
        """The lines of each block, without their ends."""
        offset = 0
        for block in self.blocks():
            text = self.text(block, offset)
            yield (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")[:-1]
            offset += len(block)

    @cached_property
    def opening(self) -> list[str]:
        """The first lines that are not blank, cut short: enough to tell the format."""
        start = self.start(_EVIDENCE_BYTES).decode(self.codec, "replace").removeprefix("\ufeff")
        return [line for line in start.replace("\r", "\n").split("\n") if line.strip()][:50]

    def line(self, offset: int) -> int:
        """The line at an offset among the blocks. Only messages need it, so it is not counted while reading."""
        line = 1
        if offset:
            with closing(self.blocks()) as blocks:  # type: ignore[type-var]
                for block in blocks:
                    line += block.count(b"\n", 0, offset)
                    if (offset := offset - len(block)) <= 0:
                        break
        return line

    def place(self, offset: int) -> str:
        return f"{self.name}, line {self.line(offset)}"


def _ends_lines_with_cr(chunk: bytes) -> bool:
    """Whether lines end as on old Macs. Elsewhere a lone carriage return is part of a text."""
    start = chunk[:_EVIDENCE_BYTES].replace(b"\r\n", b"\n")
    return b"\r" in start.partition(b"\n")[0] and start.count(b"\r") > start.count(b"\n")
