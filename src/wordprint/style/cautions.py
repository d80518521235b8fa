"""Notes that bear on an answer, and so must stay on a page that names no file."""

from collections.abc import Sequence

from wordprint.corpus import names


class Caution(str):
    """A note. `nameless` is its wording with no file or row named, and is the same unless another is given."""

    nameless: str

    def __new__(cls, text: str, nameless: str | None = None) -> "Caution":
        caution = super().__new__(cls, text)
        caution.nameless = nameless or text
        return caution

    @staticmethod
    def listing(what: str, texts: Sequence[str], most: int, upshot: str = "") -> "Caution":
        """Names up to `most` of the texts, or only counts them."""
        count = f"{len(texts):,} text{'s' * (len(texts) != 1)}"
        return Caution(*(f"{what}: {which}. {upshot}".rstrip() for which in (names.listed(texts, most), count)))
