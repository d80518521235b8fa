"""Finding the text, label, id and group columns: by the caller's keywords, then by name, then by content."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import pyarrow as pa

from wordprint.corpus.corpus import Origin
from wordprint.errors import DataError, SettingError
from wordprint.io import column_names
from wordprint.io.column_names import GROUP, ID, LABEL, LABEL_SUBJECTS, LABEL_SYNONYMS, TEXT, base, key, last_word
from wordprint.io.options import ReadOptions
from wordprint.io.roles.label_cells import TRUTH, holds_vectors
from wordprint.io.roles.profile import Profile, profile
from wordprint.io.tables.header import SAMPLE_ROWS
from wordprint.io.tables.raw import RawTable
from wordprint.runtime.wording import listed, option

NO_LABEL_NOTE = "No label was read"
_BODY_WORDS = frozenset({"body", "message", "description", "content"})
_DATE_WORDS = frozenset({"date", "time", "timestamp", "created", "year", "at", "utc"})


@dataclass(frozen=True)
class Roles:
    origin: Origin
    several: bool
    """Whether a row has a list of labels."""
    document: str | None
    """The column that gives each piece's document, in a file that `export` wrote."""

    def columns(self) -> list[str]:
        """The input's columns that hold the text, label, id, group or time."""
        origin = self.origin
        named = (*origin.text, *(origin.indicators or [origin.label]), origin.id, origin.group, origin.time)
        return [column for column in named if column]


def wanted_keys(options: ReadOptions) -> frozenset[str]:
    """The columns that the caller expects. They help to tell a header from a title or from data."""
    like = options.like or Origin()
    given = (options.label, options.group, options.id, options.time, like.label, like.id)
    return frozenset(key(name) for name in (*options.text, *like.text, *given) if name and name != "none")


class RoleFinder:
    """Chooses roles for the columns of `sample`, which is the input's first batch and, if `complete`, its only one.

    `roles` applies the caller's keywords, and calls a `guess_` method for each role that they leave open.
    """

    def __init__(
        self, name: str, sample: pa.Table, complete: bool, options: ReadOptions, shards: Sequence[RawTable] = ()
    ) -> None:
        self.marked_labels = {column for shard in shards for column in shard.label_columns}
        self.bookkeeping = {column for shard in shards for column in shard.bookkeeping}
        self.categories = {column for shard in shards for column in shard.categories}
        self.name, self.sample, self.complete, self.options = name, sample, complete, options
        self.like = options.like or Origin()
        self.columns: list[str] = sample.column_names
        self.free = list(self.columns)
        self.notes: list[str] = []
        self.profile: Callable[[str], Profile] = cache(lambda column: profile(sample[column]))

    def roles(self) -> Roles:
        options = self.options
        text = tuple(dict.fromkeys(self.given(column, "text") for column in options.text))
        labels = self._given_labels()
        if shared := set(text) & set(labels):
            raise SettingError(f"{self.name}: {shared.pop()} cannot be both the text and the label.")
        id_, group, time = (self._optional(getattr(options, role), role) for role in ("id", "group", "time"))
        text = text or self._take(*self.guess_text())
        if options.id is None:
            id_ = self.guess_id()
        document = self.guess_document()
        if options.label is None and options.labelled is not False:
            labels = self._take(*self.guess_labels())
        labels = self._with_repeats(labels)
        found = options.group is None and (group := self.guess_group(labels)) is not None
        # Where a model was trained with groups, a test file that has one group a label has not stopped having them.
        found = found and not self.like.group
        label, indicators = (labels[0], ()) if len(labels) == 1 else (None, labels)
        separator = options.multi_label or self.like.separator
        separator = None if separator == "none" else separator
        if indicators:
            separator = self._separator_in(indicators, separator)
        elif not label:
            separator = None
        elif options.multi_label != "none" and self._holds_lists(label) and holds_vectors(self.sample[label]):
            indicators, separator = (label,), None
            self.notes.append(f"Read the lists of 0 and 1 in {label} as a label for each position, named from 0.")
        origin = Origin(self.name, text, label or ", ".join(indicators) or None, id_, group, time, separator=separator)
        origin = replace(origin, indicators=indicators, group_found=found, notes=tuple(self.notes))
        origin = replace(origin, whole_labels=options.multi_label == "none" or self.like.whole_labels)
        several = bool(indicators or separator or (label and self._holds_lists(label)))
        return Roles(replace(origin, date_columns=self.guess_dates()), several, document)

    def _take(self, *columns: str) -> tuple[str, ...]:
        taken = set(columns)
        self.free = [column for column in self.free if column not in taken]
        return columns

    def _named(self, keys: frozenset[str] | set[str]) -> list[str]:
        return [column for column in self.free if base(column) in keys]

    def given(self, wanted: str, keyword: str) -> str:
        return self._take(column_names.require(wanted, self.columns, self.name, keyword))[0]

    def _optional(self, wanted: str | None, keyword: str) -> str | None:
        if wanted is None or (wanted.lower() == "none" and wanted not in self.columns):
            return None
        return self.given(wanted, keyword)

    def _given_labels(self) -> tuple[str, ...]:
        wanted = self.options.label
        if wanted and "," in wanted and column_names.match(wanted, self.columns) is None:
            index = column_names.Index(self.columns)
            names: list[str] = []
            for part in wanted.split(","):  # A column's own name may hold commas.
                names.append(f"{names.pop()},{part}" if names and not index.match(names[-1]) else part)
            names[-1] = names[-1] if index.match(names[-1]) else names[-1].split(",")[0]
            return self._take(*dict.fromkeys(index.match(x) or self.given(x, "label") for x in names))
        return (label,) if (label := self._optional(wanted, "label")) else ()

    def _are_repeats(self, columns: Sequence[str]) -> bool:
        """Whether columns of one name hold a text's first label, its second and so on, and are no mere copies."""
        if len(columns) < 2 or not all(column_names.is_repeat(column, columns[0]) for column in columns[1:]):
            return False
        if separator := self.options.multi_label or self.like.separator:
            return separator != "none"
        return len({self.profile(column).filled for column in columns}) > 1

    def _with_repeats(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """The label's columns, with the others that the header calls by the same name."""
        if not labels or column_names.is_copy(labels[0]):
            return labels
        repeats = [x for x in self.free if column_names.is_repeat(x, labels[0])]
        return (*labels, *self._take(*repeats)) if self._are_repeats([*labels, *repeats]) else labels

    def _separator_in(self, columns: tuple[str, ...], separator: str | None) -> str | None:
        """None if these columns hold 0 and 1, and else what parts the labels in their cells.

        A column that is mostly 0 and 1 counts as such, so that a stray cell in it is reported with its row.
        """
        if self._are_repeats(columns):
            self.notes.append(f"Read the {len(columns)} columns named {columns[0]} as several labels a text.")
            return separator or "|"
        for column in columns:
            cells = [str(x).strip() for x in self.sample[column].slice(0, SAMPLE_ROWS).to_pylist() if x]
            others = [cell for cell in cells if cell and cell.casefold() not in TRUTH]
            if 2 * len(others) > sum(map(bool, cells)):
                if separator:
                    return separator
                raise SettingError(
                    f"{self.name}: the label was given as {len(columns)} columns ({listed(columns, 8)}), which "
                    f"must then each hold 0 or 1, but {column} holds values such as {others[0][:40]!r}. "
                    f"A model learns one such column, so train one for each: {option('label', column)}. "
                    f"If each holds one of a text's labels, add {option('multi_label', True)}."
                )
        return None

    def _as_in_training(self, *wanted: str | None) -> list[str]:
        """Which of these columns of the model's training data this input has too."""
        index = column_names.Index(self.free)
        return [found for column in wanted if column and (found := index.match(column))]

    def guess_text(self) -> list[str]:
        before, literal = self._as_in_training(*self.like.text), self._named({"text"})
        if len(literal) == 1 and len(before) < max(len(self.like.text), 1):
            return literal
        if before and len(literal) < 2 and not all(map(str.isdigit, before)):
            if len(before) < len(self.like.text):
                self.notes.append(
                    f"The model learned from {listed(self.like.text)}, but only {listed(before)} is here."
                )
            return before
        if len(self.free) == 1:
            return self.free
        mail = [] if literal else self._subject_and_body()
        if mail and not self.like.text:
            return mail
        other_roles = LABEL | LABEL_SYNONYMS | GROUP | ID
        possible = [x for x in self.free if base(x) not in other_roles and last_word(x) != "id"]
        possible = [x for x in possible if not key(x).startswith("label")]
        possible = [x for x in possible if x not in self.bookkeeping and x not in self.marked_labels]
        named = [x for x in possible if base(x) in TEXT or last_word(x) in TEXT]
        if len(named) > 1:  # `subject` may be a school subject, and `comment` may be blank.
            named = [x for x in named if self.profile(x).prose or self.profile(x).free_text] or named
        by_name = set(named)
        found = literal or [x for x in possible if x in by_name or self.profile(x).prose]
        found = found or [x for x in possible if self.profile(x).free_text]
        found = found or [x for x in possible if self.profile(x).wordy]
        if len(found) == 1:
            return found
        if found and not literal:
            longest, second = sorted(found, key=lambda column: -self.profile(column).words)[:2]
            clear = self.profile(second).words < 4 and self.profile(longest).words >= 2 * self.profile(second).words
            if clear and set(named) <= {longest}:
                return [longest]
        if mail:
            return mail
        if not found:
            raise DataError(
                f"{self.name}: no text column among {listed(self.columns)}. Choose one with {option('text')}."
            )
        raise DataError(
            f"{self.name}: several columns could be the text: {listed(found)}. "
            f"Choose one with {option('text')}, or join them: {option('text', found[:2])}."
        )

    def _subject_and_body(self) -> list[str]:
        """The two columns of a mail or a ticket, unless `subject` is rather the label, as a school subject is."""
        subject = [x for x in self.free if key(x) in ("subject", "emailsubject", "ticketsubject")]
        body = self._named({"body"}) or [x for x in self.free if last_word(x) in _BODY_WORDS]
        if len(subject) != 1 or len(body) != 1 or self.profile(subject[0]).numeric:
            return []
        labelled = self.options.label or self._named(LABEL | LABEL_SYNONYMS | LABEL_SUBJECTS)
        return [] if self.profile(subject[0]).categorical and not labelled else [*subject, *body]

    def guess_id(self) -> str | None:
        found = (
            [x for x in self._as_in_training(self.like.id) if not x.isdigit()] or self._named({"id"}) or self._named(ID)
        )
        if not found:
            found = [x for x in self.free if last_word(x) == "id" and key(x) not in GROUP]
            found = [x for x in found if not key(x).startswith(("label", "class", "categor"))]
            found = [x for x in found if self.profile(x).unique and self.profile(x).filled]
            found = found[:1] if len(found) == 1 or found[:1] == self.columns[:1] else []
        return self._take(found[0])[0] if found else None

    def guess_document(self) -> str | None:
        """The positions that `export` writes beside pieces, whose ids end in `#` and a number."""
        if not {"document", "id"} <= set(self.columns) or "document" not in self.free or self.options.unit:
            return None
        ids = self.sample["id"].slice(0, 100).to_pylist()
        pieces = self.profile("document").whole and all(re.search(r"#\d+$", str(each)) for each in ids)
        return self._take("document")[0] if pieces else None

    def guess_labels(self) -> list[str]:
        like = self.like
        before = self._as_in_training(*like.indicators)
        if before and (like.separator or len(before) == len(like.indicators)):
            return before
        marked = [column for column in self.free if column in self.marked_labels]
        before = [column for column in self._as_in_training(like.label) if not column.isdigit()]
        # A column named label beside the marked ones holds what was there before the annotators began.
        if before and not (marked and before == ["label"] and "label" not in marked):
            return before
        found = marked or self._named(LABEL) or self._label_candidates()
        if len(found) == 1 or self._are_repeats(found):
            return found
        binary = [column for column in found if self.profile(column).binary]
        if found and binary == found and not any(base(x) in LABEL | LABEL_SYNONYMS for x in found):
            self.notes.append(f"Read {len(found)} columns of 0 and 1 as a label each: {listed(found, 8)}.")
            return found
        if found:
            problem = f"several columns could be the label: {listed(found)}. Choose one with {option('label')}"
            if len(binary) > 1:
                problem += f", or name all the columns of 0 and 1: {option('label', ','.join(binary[:2]) + ',..')}"
        elif len(self.columns) == 1:
            problem = f"no labels, only the column {listed(self.columns)}. Add a column named label"
        else:
            problem = f"no label column among {listed(self.columns)}. Choose one with {option('label')}"
        if self.options.labelled:
            raise DataError(f"{self.name}: {problem}.")
        if found:
            self.notes.append(f"{NO_LABEL_NOTE}, since {problem}.")
        return []

    def _label_candidates(self) -> list[str]:
        possible = [x for x in self.free if not column_names.is_index(x) or self.profile(x).categorical]
        possible = [x for x in possible if x not in self.bookkeeping and not column_names.match(x, self.options.keep)]
        if self.sample.num_rows:
            possible = [x for x in possible if self.profile(x).filled or x in self.categories]
            possible = [x for x in possible if not self.profile(x).dates]
        synonyms = {x for x in possible if base(x) in LABEL_SYNONYMS or last_word(x) == "label"}
        subjects = {x for x in possible if base(x) in LABEL_SUBJECTS}
        if synonyms:
            return [x for x in possible if x in synonyms or x in subjects]
        possible = [x for x in possible if base(x) not in column_names.BOOKKEEPING]
        possible = [x for x in possible if not (subjects and self.profile(x).structured)]
        sure = subjects | self.categories
        found = [x for x in possible if x in sure or (self.profile(x).categorical and last_word(x) != "id")]
        # A column with one value tells nothing, unless it is a rare label's or the file is sorted by it.
        varied = [x for x in found if x in subjects or self.profile(x).distinct > 1 or self.profile(x).binary]
        if found or len(possible) != 1:
            return varied if varied and self.complete else found
        # Too few rows to see values repeat: the only column left will do, if the caller needs a label.
        only = self.profile(possible[0])
        return possible if self.options.labelled or (only.filled < 20 and only.wordy and not only.prose) else []

    def guess_group(self, labels: tuple[str, ...]) -> str | None:
        found = [x for x in self._as_in_training(self.like.group) if not x.isdigit()] or self._named(GROUP)
        return self._take(found[0])[0] if found else None

    def _holds_lists(self, column: str) -> bool:
        if pa.types.is_list(self.sample[column].type):
            return True
        return self.options.multi_label != "none" and self.profile(column).lists

    def guess_dates(self) -> tuple[str, ...]:
        named = {x for x in self.free if last_word(x) in _DATE_WORDS and self.profile(x).numeric}
        return tuple(x for x in self.free if (x in named or self.profile(x).dates) and self.profile(x).distinct > 1)
