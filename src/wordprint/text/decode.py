"""Bytes to text."""

import codecs

from wordprint.errors import DataError, SettingError
from wordprint.runtime.wording import option


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text in `data`, without a byte-order mark. `name` is for messages."""
    codec = find_codec(data, name, encoding)
    try:
        return data.decode(codec).removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(name, codec, data.count(b"\n", 0, getattr(error, "start", 0)) + 1) from None


def find_codec(data: bytes, name: str, encoding: str | None = None) -> str:
    """Python's name for `encoding` or, if that is None, for the encoding of `data`."""
    if encoding is None:
        import chardet

        found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)
        if (encoding := found["encoding"]) is None:
            raise DataError(f"{name} does not look like text. If it is, name its encoding with {option('encoding')}.")
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise SettingError(
            f"{option('encoding', encoding)}: no such encoding. Try utf-8, utf-16 or windows-1252."
        ) from None
    return codecs.lookup(encoding).name


def undecodable(name: str, codec: str, line: int) -> DataError:
    return DataError(
        f"{name}, line {line}: not valid {codec}. Name the encoding with {option('encoding')}, or save it as UTF-8."
    )


def decode_document(data: bytes, name: str, encoding: str | None) -> str:
    """A file's text, with `\\n` for line ends."""
    return with_newlines(decode(data, name, encoding))


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
