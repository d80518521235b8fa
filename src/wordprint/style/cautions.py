"""Notes that bear on an answer, and so must stay on a page that names no file."""

from collections.abc import Sequence

from wordprint.runtime.wording import counted, listed


class Caution(str):
    """The text of a note, with a second wording in `nameless` that names no file or row."""

    nameless: str

    def __new__(cls, text: str, nameless: str | None = None) -> "Caution":
        caution = super().__new__(cls, text)
        caution.nameless = nameless or text
        return caution

    @staticmethod
    def listing(what: str, texts: Sequence[str], most: int, upshot: str = "") -> "Caution":
        """A note that names up to `most` of the texts. Its nameless wording only counts them."""
        count = counted(len(texts), "text")
        return Caution(*(f"{what}: {which}. {upshot}".rstrip() for which in (listed(texts, most), count)))
