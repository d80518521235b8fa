"""Which files are documents, and the text of one. Each format's library is imported when a file needs it."""

import re

from wordprint.errors import DataError

PLAIN = ("", ".txt", ".text", ".eml")
MARKED_UP = (".md", ".markdown", ".html", ".htm", ".xhtml", ".xml", ".tei", ".docx", ".epub", ".pdf")

_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}$")


def extension(name: str) -> str:
    """In lower case, and empty for names such as `51060` or `report.2004`."""
    found = _EXTENSION.search(name)
    return found[0].lower() if found else ""


def stem(name: str) -> str:
    """The name without a document's extension."""
    suffix = extension(name)
    return name[: -len(suffix)] if suffix and suffix in PLAIN + MARKED_UP else name


def decoded(data: bytes, name: str, encoding: str | None) -> str:
    """Text with `\\n` for line ends."""
    from wordprint.text.decode import decode

    text = decode(data, name, encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def document_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """What the author wrote, with no markup and no hard line wraps. Raises DataError if it cannot be read."""
    from wordprint.corpus.documents.lines import unwrap

    kind = extension(name)
    if kind in MARKED_UP:
        raise DataError(f"{name}: not yet.")
    return unwrap(decoded(data, name, encoding).strip())
