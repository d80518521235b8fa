"""The text layer of a PDF, without page numbers, running heads and the hyphens that end lines."""

import io
import logging
import re
from collections import Counter

from wordprint.errors import DataError
from wordprint.io.documents import limits
from wordprint.text.decode import with_newlines
from wordprint.text.line_wraps import unwrap

# With no handler at all, logging prints pypdf's remarks on each slightly odd file.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,5}(?: ?(?:of|/) ?\d{1,5})?\W*", re.IGNORECASE)
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)[-\xad‐]\n([^\W\d_]+)")


def pdf_text(data: bytes, name: str) -> str:
    pages = [[line.rstrip() for line in with_newlines(page).strip().split("\n")] for page in _pages(data, name)]
    if not any(character.isalpha() for page in pages for line in page for character in line):
        raise DataError(f"{name}: has no text layer. If it is a scan, run OCR on it first.")
    return unwrap(_mend_words("\n".join(line for page in _without_margins(pages) for line in page)))


def _pages(data: bytes, name: str) -> list[str]:
    import pypdf

    pages: list[str] = []
    size = 0
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) > limits.PAGES:
            raise DataError(f"{name}: has over {limits.PAGES:,} pages, which is the limit. Split it.")
        for page in reader.pages:
            contents = page.get_contents()
            size += len(contents.get_data()) if contents is not None else 0
            if size > limits.allowance(len(data)):
                raise DataError(f"{name}: unpacks to over {limits.EXPANSION} times its size, which is the limit.")
            pages.append(page.extract_text())
    except pypdf.errors.FileNotDecryptedError:
        raise DataError(f"{name}: encrypted. Save a copy with no password.") from None
    except DataError:
        raise
    except Exception as error:  # On a damaged file, pypdf raises errors of every kind.
        raise DataError(f"{name}: damaged, or not a PDF.") from error
    return pages


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drop a page's outer lines if they are numbers, or recur on a third of the pages, as alternating heads do."""

    def form(line: str) -> str:
        return re.sub(r"\d+", "", line).strip()

    seen = Counter(shape for page in pages for shape in {form(line) for line in page[:2] + page[-2:]})

    def marginal(line: str) -> bool:
        return bool(_PAGE_NUMBER.fullmatch(line)) or (len(line) < 100 and seen[form(line)] >= max(3, len(pages) / 3))

    for page in pages:
        for edge in (0, 0, -1, -1):
            if len(page) > 1 and marginal(page[edge]):
                del page[edge]
    return pages


def _mend_words(text: str) -> str:
    """A hyphen at a line's end stays if the compound is spelled so elsewhere, or goes on with a capital."""
    compounds = set(re.findall(r"\b(?=([^\W\d_]++-[^\W\d_]+))", text.lower()))

    def mend(found: re.Match[str]) -> str:
        compound = f"{found[1]}-{found[2]}"
        return compound if compound.lower() in compounds or found[2].istitle() else found[1] + found[2]

    return _BROKEN_WORD.sub(mend, text)
