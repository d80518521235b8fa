"""The chapters of an EPUB in reading order, without the pages that it marks as cover, title page or contents."""

import posixpath
from urllib.parse import unquote

from wordprint.errors import DataError
from wordprint.io.documents.formats.html import page_text
from wordprint.io.documents.formats.package import Package

_FRONT = frozenset({"cover", "title-page", "toc", "copyright-page", "colophon"})


def epub_text(data: bytes, name: str) -> str:
    package = Package(data, name, "an EPUB")
    chapters = _chapters(package)
    if package.has("META-INF/encryption.xml"):  # It may list only fonts.
        locked = package.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if not {unquote(part.get("URI", "")) for part in locked}.isdisjoint(chapters):
            raise DataError(f"{name}: locked by DRM. Use a copy that is not.")
    pages = (page_text(package.read(part), f"{name}, {part}") for part in chapters)
    return "\n\n".join(filter(None, pages))


def _chapters(package: Package) -> list[str]:
    root = package.xml("META-INF/container.xml").find(".//{*}rootfile")
    if root is None:
        raise package.fault()
    index = root.get("full-path", "")
    book = package.xml(index)
    items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
    # A reference with a #fragment points into a file that holds more, so it equals no item's address.
    front = {page.get("href") for page in book.iterfind("{*}guide/{*}reference") if page.get("type") in _FRONT}
    spine = [
        items.get(entry.get("idref")) for entry in book.iterfind("{*}spine/{*}itemref") if entry.get("linear") != "no"
    ]
    pages = [
        item.get("href", "")
        for item in spine
        if item is not None
        and "html" in item.get("media-type", "html")
        and "nav" not in item.get("properties", "").split()
    ]
    pages = [page for page in pages if page not in front] or pages
    folder = posixpath.dirname(index)
    return list(dict.fromkeys(posixpath.normpath(posixpath.join(folder, unquote(page))) for page in pages))
