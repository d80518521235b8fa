"""Whether the known texts stand as their writers typed them, so that their typography is evidence of who they are.

In a published text the quotation marks and dashes are the edition's. An edition also sets each mark in one way, and
corrects slips, while people who type fan fiction, posts or mail do neither. So typography counts only where the known
texts are too short to be books and many of them have such slips. The questioned texts have no say in this.
"""

import numpy as np
import pyarrow.compute as pc

from wordprint.corpus.corpus import Corpus
from wordprint.text import buffers

_BOOK_BYTES = 50_000
"""Longer works are taken for books, whose slips may be a scanner's. About 9,000 words: a judgement, not tuned."""
_CHARACTERS_READ = 6000
"""Only so much of each text is searched, about 1,000 words, since any text has a slip if it is long enough."""
_LEAST_SHARE, _FEWEST_TEXTS = 0.2, 4
"""So many of the texts must have a slip. The share was at most 0.13 in samples of novels, news and essays, and at least
0.25 in blogs and fan fiction. The count keeps a few misprints from deciding."""
_SLIPS = (
    (r"\pL'\pL", r"\pL’\pL"),
    (r'"', r"[“”]"),
    (r"\.\.\.", r"…"),
    (r"\pL[,.!?]? -[^-]|\pL- ", r"[—–]"),
    (r"\p{Ll},\p{Ll}|\p{Ll}{2}[.!?]\p{Lu}\p{Ll}",),
    (r"!!|\?\?|[\pL ]\.\.[\pL ]",),
    (r"\p{Ll}{5}\. \p{Ll}",),
)
"""A text has a slip if it matches every pattern of a row. The first four are one mark in two forms. The others are a
missing space, a doubled mark, and a sentence that opens in small letters."""


def has_slip(corpus: Corpus) -> np.ndarray:
    """For each text, whether it has a slip."""
    texts = pc.utf8_slice_codeunits(corpus.table["text"], 0, _CHARACTERS_READ)
    found = [np.all([pc.match_substring_regex(texts, each).to_pylist() for each in row], axis=0) for row in _SLIPS]
    return np.any(found, axis=0)


def is_unedited(corpus: Corpus) -> bool:
    sizes = buffers.lengths(corpus.table["text"])
    if corpus.origin.unit and corpus.has("document"):
        sizes = np.bincount(np.unique(corpus.table["document"].to_pylist(), return_inverse=True)[1], sizes)
    if 2 * sizes[sizes > _BOOK_BYTES].sum() >= sizes.sum():
        return False
    return bool(has_slip(corpus).sum() >= max(_LEAST_SHARE * len(corpus), _FEWEST_TEXTS))
