"""Finding the row of DATA that an answer is about, even if a spreadsheet has rewritten the answer's id or text."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordprint.corpus import arrays
from wordprint.corpus.corpus import Corpus
from wordprint.corpus.signatures import fingerprints
from wordprint.errors import DataError
from wordprint.runtime.wording import counted, option
from wordprint.text import buffers
from wordprint.text.controls import without_controls

TEXT_LIMIT = 16_000
"""The characters of a text that are written beside an answer. Even as emoji, they fit in a spreadsheet's cell."""
# A spreadsheet reads 007 and 7.0 as 7, and some show the apostrophe that marks a cell as text.
_NUMBER = r"^'?0*([0-9]+)(?:\.0+)?$"
# It also keeps only 15 digits of a number, and saves only 6 of a long one in a CSV file.
_ROUNDED = re.compile(r"[0-9](?:\.[0-9]+)?[eE]\+?[0-9]+|[0-9]{16,}")
_ROUNDING = 1e-5  # The relative error that six digits leave, as in 1.23457E+11.


def _plain(cell: str) -> str:
    """An id or a text, less what a spreadsheet or an editor may change in it."""
    words = unicodedata.normalize("NFC", without_controls(cell)).split()
    return re.sub(_NUMBER, r"\1", " ".join(words).lstrip("' "))


def excerpt(text: str) -> str:
    """The text as it is written beside an answer."""
    return text if len(text) <= TEXT_LIMIT else text[:TEXT_LIMIT] + "…"


def _same_text(own: str, given: str) -> bool:
    """`given` may be an excerpt, or may have been cut by a spreadsheet."""
    if own == given or (plain := _plain(given)) in (_plain(own), _plain(excerpt(own))):
        return True
    if len(given) > TEXT_LIMIT and _plain(own).startswith(plain[:-1]):
        return True
    return plain in ("TRUE", "FALSE") if _plain(own).upper() == plain else _recoded(excerpt(own), given)


def _recoded(own: str, given: str) -> bool:
    """Whether Excel made `given` of `own`. It opens UTF-8 as Windows-1252, and saves what that lacks as `?`."""
    if _plain(own.encode().decode("cp1252", "ignore")) == _plain(re.sub("[\x80-\x9f]", "", given)):
        return True
    own, given = _plain(own), _plain(given)
    return any(
        len(each) == len(given)
        and all(a == b or (b == "?" and not a.isascii()) for a, b in zip(each, given, strict=True))
        for each in (own, re.sub("[^\0-\uffff]", "??", own))  # An emoji may count as two characters.
    )


def _matching(keys: pa.ChunkedArray, wanted: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Each key that is wanted, with its position."""
    rows = pc.indices_nonzero(pc.is_in(keys, arrays.strings(wanted, pa.string())).combine_chunks())
    return zip(keys.take(rows).to_pylist(), rows.to_pylist(), strict=True)


def _key(ids: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(pc.utf8_ltrim(pc.utf8_trim_whitespace(ids), "'"), _NUMBER, r"\1")


def _rows_with(corpus: Corpus, prints: np.ndarray) -> dict[int, list[int]]:
    """The rows whose text has each of these fingerprints."""
    found, start = defaultdict(list), 0
    for chunk in buffers.chunks(corpus.table["text"]) if len(prints) else ():
        own = fingerprints(chunk)
        for row in np.flatnonzero(np.isin(own, prints)).tolist():
            found[int(own[row])].append(start + row)
        start += len(chunk)
    return found


def _texts_at(corpus: Corpus, rows: Sequence[int]) -> list[str]:
    texts = corpus.table["text"]
    return [texts[row].as_py() for row in rows]


def _rows_by_text(corpus: Corpus, texts: Sequence[str]) -> list[list[int]]:
    prints = fingerprints(arrays.strings(texts)) if texts else np.zeros(0, np.uint64)
    found = _rows_with(corpus, prints)
    return [found[each] for each in prints.tolist()]


def copies_of(corpus: Corpus, rows: Sequence[int]) -> dict[int, list[int]]:
    """For each of these rows, all the rows that have its text."""
    return dict(zip(rows, _rows_by_text(corpus, _texts_at(corpus, rows)), strict=True))


class RowFinder:
    """Looks up `wanted`, which are pairs of an id and a text or None, in one pass over the corpus."""

    def __init__(self, corpus: Corpus, wanted: Sequence[tuple[str, str | None]]) -> None:
        self._corpus, ids = corpus, corpus.table["id"]
        given = [id_ for id_, _ in wanted]
        self._keys = dict(zip(given, _key(arrays.strings(given, pa.string())).to_pylist(), strict=True))
        self._rows: dict[str, list[int]] = defaultdict(list)
        self._pieces: dict[str, list[int]] = defaultdict(list)
        for key, row in _matching(_key(ids), list(self._keys.values())):
            self._rows[key].append(row)
        if corpus.origin.unit:
            documents = _key(pc.replace_substring_regex(ids, "#[0-9]+$", ""))
            for key, row in _matching(documents, list(self._keys.values())):
                self._pieces[key].append(row)
        rounded = [text for id_, text in wanted if text and _ROUNDED.fullmatch(id_)]
        self._by_text = dict(zip(rounded, _rows_by_text(corpus, rounded), strict=True))

    def find(self, id_: str, text: str | None) -> list[int]:
        """The rows that an answer is for: one, or several if they share both id and text, or a document's pieces."""
        key, name, text = self._keys[id_], self._corpus.origin.name, text if text and text.strip() else None
        rows = self._rows.get(key) or self._by_rounded_id(id_, text)
        if not rows and (rows := self._pieces.get(key, [])):
            first = "".join(_plain(_texts_at(self._corpus, rows[:1])[0]).split())[: TEXT_LIMIT // 2]
            if text and first not in "".join(_plain(text).split()):
                raise self._changed(id_)
            return rows
        if not rows:
            rounding = " A spreadsheet may have rounded it." * bool(_ROUNDED.fullmatch(id_))
            problem = f"{name} has no row with the id {id_[:60]!r}." if id_.strip() else "the id is empty."
            raise DataError(f"{problem}{rounding} Mend the id, or name the column of ids with {option('id')}.")
        if text:
            texts = _texts_at(self._corpus, rows)
            if not (rows := [row for row, own in zip(rows, texts, strict=True) if _same_text(own, text)]):
                raise self._changed(id_)
        if len(rows) > 1:
            rows = [row for row in rows if self._id(row) == id_] or rows
            if not text and len(set(_texts_at(self._corpus, rows))) > 1:
                raise DataError(
                    f"the id {id_[:60]!r} fits {counted(len(rows), 'row')} of {name}, with different texts. "
                    f"Add a column text to the answers, or name a column of unique ids with {option('id')}."
                )
        return rows

    def _id(self, row: int) -> str:
        return str(self._corpus.table["id"][row].as_py())

    def _by_rounded_id(self, id_: str, text: str | None) -> list[int]:
        rows = self._by_text.get(text or "", []) if _ROUNDED.fullmatch(id_) else []
        numbers = {row: float(own) for row in rows if (own := self._id(row)).isdecimal()}
        return [row for row, number in numbers.items() if math.isclose(number, float(id_), rel_tol=_ROUNDING)]

    def _changed(self, id_: str) -> DataError:
        origin = self._corpus.origin
        numbered = "" if origin.id or origin.documents else " Its ids are row numbers, which change when rows move."
        return DataError(
            f"the text of id {id_[:60]!r} is not the one in {origin.name}.{numbered} Use the data that was labelled, "
            "or delete this answer. If the answer still holds, empty its text."
        )
