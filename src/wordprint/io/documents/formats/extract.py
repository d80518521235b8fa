"""Which files are documents, and the text of one. Each format's library is imported when a file needs it."""

import re

from wordprint.io.documents.formats.blogs import read_blog
from wordprint.io.documents.formats.gutenberg import strip_gutenberg
from wordprint.text.decode import decode_document
from wordprint.text.line_wraps import unwrap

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


def document_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """What the author wrote, with no markup and no hard line wraps. Raises DataError if it cannot be read."""
    kind = extension(name)
    if kind not in MARKED_UP:
        return unwrap(strip_gutenberg(decode_document(data, name, encoding))).strip()
    return strip_gutenberg(_without_markup(data, name, kind, encoding)).strip()


def _without_markup(data: bytes, name: str, kind: str, encoding: str | None) -> str:
    from wordprint.io.documents.formats import docx, epub, html, pdf, xml

    if kind in (".md", ".markdown"):
        return html.markdown_text(decode_document(data, name, encoding), name)
    if kind in (".html", ".htm", ".xhtml"):
        return html.page_text(data, name, encoding)
    if kind in (".xml", ".tei"):
        if b"<Blog>" in data[:100]:
            return read_blog(data, name, encoding).text
        return xml.xml_text(data, name, encoding)
    return {".docx": docx.docx_text, ".epub": epub.epub_text, ".pdf": pdf.pdf_text}[kind](data, name)
