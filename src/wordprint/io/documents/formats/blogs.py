"""The Blog Authorship Corpus (Schler, Koppel, Argamon and Pennebaker 2006), as it is distributed.

Most of its files are not well-formed XML, and a parser that recovers deletes text. The tags always balance,
so they are simply searched for.
"""

import html
import re
from dataclasses import dataclass

import numpy as np

from wordprint.errors import DataError
from wordprint.io.roles.times import TimeColumn, looks_like_date
from wordprint.text.decode import decode_document

NAME = re.compile(
    r"(?P<id>\d+)\.(?P<gender>male|female)\.(?P<age>\d{1,3})\.(?P<industry>[^.]+)\.(?P<sign>\w+)\.(?i:xml)"
)
_BANDS = ((13, 17), (23, 27), (33, 48))  # The age bands of the Blog Authorship Corpus (Schler et al., 2006).
_BLANK_LINES = re.compile(r"\n\s*\n")
# Only complete references: html.unescape alone would also rewrite the `&copy=1` of an address.
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,9});")


@dataclass(frozen=True)
class Blog:
    posts: list[str]
    dates: list[str | None]

    @property
    def text(self) -> str:
        """All the posts, with a blank line between them and none inside one."""
        return "\n\n".join(filter(None, self.posts))


def age_band(age: str | None) -> str | None:
    return next((f"{low}-{high}" for low, high in _BANDS if age and low <= int(age) <= high), None)


def read_blog(data: bytes, name: str, encoding: str | None = None) -> Blog:
    if b"<post>" in data:  # NULs are stray here, unless the file has been saved again as UTF-16
        data = data.replace(b"\0", b"")
    before, *sections = decode_document(data, name, encoding).split("<post>")
    if not sections and "<Blog>" not in before:
        raise DataError(f"{name}: named like a file of the Blog Authorship Corpus, but it has no <post>.")
    posts, dates = [], []
    for section in sections:
        dates.append(before.partition("<date>")[2].partition("</date>")[0].strip(", \n") or None)
        post, _, before = section.partition("</post>")
        posts.append(_clean(post))
    return Blog(posts, dates)


def post_times(dates: list[str | None]) -> np.ndarray:
    """NaN where a post has no date, or its month is not in English."""
    known = [date for date in set(dates) if date and looks_like_date(date)]
    times = dict(zip(known, TimeColumn("date", lambda: known).parse(known, "posts", 1), strict=True))
    return np.array([times.get(date or "", np.nan) for date in dates])


def _clean(post: str) -> str:
    post = post.replace("urlLink ", "").replace("urlLink", "")
    if "&" in post:
        post = _REFERENCE.sub(lambda found: html.unescape(found[0]), post)
    post = post.strip()
    return _BLANK_LINES.sub("\n", post) if "\n" in post else post
