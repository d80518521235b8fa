"""What the name of a column says about its role."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from wordprint.errors import SettingError
from wordprint.runtime.wording import listed, option


def _words(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


TEXT = _words(
    "text texts body message content contents sentence review comment description tweet post question utterance "
    "document doc query subject title summary abstract headline article feedback phrase excerpt passage narrative "
    "sms email prompt input texte texto testo tekst"
)
LABEL = frozenset({"label", "labels"})
LABEL_SYNONYMS = _words("class classes classification category categories target y tag tags")
LABEL_SUBJECTS = _words("author intent sentiment topic topics emotion emotions genre queue polarity gender")
GROUP = frozenset({"group", "groupid"})
ID = _words("id idx uid uuid guid")
BOOKKEEPING = _words("split fold set subset partition role")
ROLES = TEXT | LABEL | LABEL_SYNONYMS | LABEL_SUBJECTS | GROUP | ID
RESERVED = frozenset({"text", "id", "label", "group", "time", "document"})


def key(name: str) -> str:
    """A name without its case, spaces and punctuation, so that ` Ticket ID ` matches `ticket_id`."""
    return re.sub(r"[\s_.\-:*\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def base(name: str) -> str:
    """The key of a name, less the number that tells it from a column of the same name."""
    return key(re.sub(r" \(\d+\)$", "", name))


def is_copy(name: str) -> bool:
    """Whether the name has the number that `distinct` gives to a repeat."""
    return base(name) != key(name)


def is_repeat(name: str, first: str) -> bool:
    """Whether a column had the same header as `first`. pandas calls it `Labels.1`, but `Q2.1` is another question."""
    by_pandas = re.fullmatch(r"(.*\D)\.\d+", name)
    return by_pandas[1] == first if by_pandas else is_copy(name) and base(name) == base(first)


def last_word(name: str) -> str:
    """`id` for `ticket_id`, `Ticket ID` and `ticketId`."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return words[-1].casefold() if words else ""


def is_index(name: str) -> bool:
    """Whether this is what pandas or a spreadsheet makes of a column of row numbers."""
    return bool(re.fullmatch(r"column \d+|Unnamed: \d+|__index_level_\d+__|index", name))


def distinct(header: Iterable[str]) -> list[str]:
    """The header trimmed, with a name for each blank and a number on each repeat."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = stem = cell.strip().strip("\ufeff") or f"column {position}"
        copy = 1
        while name in names:
            copy = copy + 1 if copy < 9 else max(copy + 1, position)
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


class Index:
    """`match` for many look-ups among the same columns."""

    def __init__(self, columns: Iterable[str]) -> None:
        self._exact = dict.fromkeys(columns)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for column in self._exact:
            found[key(column)].append(column)
        return found

    def match(self, wanted: str) -> str | None:
        if wanted in self._exact:
            return wanted
        near = self._by_key.get(key(wanted), [])
        return near[0] if len(near) == 1 else None


def match(wanted: str, columns: Iterable[str]) -> str | None:
    """The column of exactly this name, else the only one that differs from it by case, spaces or punctuation."""
    return Index(columns).match(wanted)


def first_match(wanted: Iterable[str | None], columns: Iterable[str]) -> str | None:
    return next(filter(None, map(Index(columns).match, filter(None, wanted))), None)


def require(wanted: str, columns: Iterable[str], source: str, keyword: str) -> str:
    columns = list(columns)
    if (found := match(wanted, columns)) is None:
        raise SettingError(
            f"{source}: no column {wanted!r} among {listed(columns)}. Choose one with {option(keyword)}."
        )
    return found


def attribute(name: str, taken: Iterable[str]) -> str:
    """The name under which a column with no role is kept: `input_label` for a second `label`."""
    if name in RESERVED:
        taken = {*taken, *RESERVED}
        while name in taken:
            name = f"input_{name}"
    return name
