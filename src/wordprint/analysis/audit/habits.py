"""Typographic habits: marks of the editor, exporter or edition that a text came through."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordprint.analysis.audit.association import Link, link
from wordprint.corpus.targets import Targets
from wordprint.text import buffers

# These thresholds were checked on the training files of the sets in docs/benchmarks/reasons.md.
# A habit must be in these shares of a label's texts: of all of them, or of those that have it or its rival.
_OF_ALL, _OF_THOSE_THAT_COULD = 0.15, 0.1


@dataclass(frozen=True)
class Habit:
    name: str
    pattern: str
    """A regular expression in the syntax of RE2, which Arrow uses."""
    rival: str | None = None
    """Another way to write the same thing. Texts with neither say nothing about the habit."""
    evened: bool = False
    """Whether the cleaning step `typography` removes it."""


HABITS = (
    Habit("curly quotation marks or apostrophes", "[“”„‘’]", "[\"']", True),
    Habit("curly quotation marks", "[“”„]", '"', True),
    Habit("curly apostrophes", r"\pL’\pL", r"\pL'\pL", True),
    Habit("guillemets", "[«»]", '["“”]', True),
    Habit("backticks as quotation marks", "``", '["“”]', True),
    Habit("single quotation marks", r"(^|\s)['‘]\p{Lu}[^\n]*[,.!?]['’](\s|$)", '["“”]', True),
    Habit("long dashes", "[—―]", r"--|\pL [-–] \pL", True),
    Habit("double hyphens as dashes", r"\pL ?-- ?\pL", r"[—―]|\pL [-–] \pL", True),
    Habit("en dashes", " – ", r"[—―]|--|\pL - \pL", True),
    Habit("one-character ellipses", "…", r"\.\.\.", True),
    Habit("double spaces", r"\S  +\S", r"[.!?] \S", True),
    Habit("no-break or thin spaces", r"[\x{a0}\x{2009}\x{202f}]", None, True),
    Habit("tabs", r"\t", None, True),
    Habit("ligatures such as ﬁ", "[ﬀﬁﬂﬃﬄ]", "f[fil]", True),
    Habit("underscores for italics", r"(^|\s)_\pL[^_\n]*_", None, True),
    Habit("invisible characters", r"[\x{ad}\x{200b}\x{2060}\x{feff}]"),
    Habit("Windows line endings", r"\r\n", r"\n"),
    Habit("hard-wrapped lines", r"[\p{Ll},] ?\r?\n\p{Ll}"),
    Habit("white space before or after the text", r"^\s|\s$"),
    Habit("spaces before punctuation", r"\pL [,.!?;](\s|$)", r"\pL[,.!?;](\s|$)"),
    Habit("full-width punctuation", "[，！？；]", "[,!?;]"),
    Habit("HTML tags", r"</[a-zA-Z]+>|<(br|BR|p|P|img|hr)\b[^<>]*>"),
    Habit("HTML entities", r"&([a-z]{2,6}|#\d+|#x[0-9a-fA-F]+);"),
    Habit("escapes such as \\n", r"\\[nrt\"']|\\u[0-9a-f]{4}"),
    Habit("garbled characters such as â€™", r"â€|Ã[\x{80}-\x{bf}]|\x{fffd}"),
    Habit("accents stored apart from their letters", r"[a-zA-Z][\x{300}-\x{36f}]", "[À-ÖØ-öø-ž]"),
    Habit("no capital letters", r"^[^\p{Lu}]*\p{Ll}[^\p{Lu}]*$", r"\p{Lu}"),
    Habit("capital letters only", r"^[^\p{Ll}]*\p{Lu}{2}[^\p{Ll}]*$", r"\p{Ll}"),
)


def habits(texts: list[str], targets: Targets) -> Iterator[tuple[Habit, Link]]:
    column = buffers.from_strings(texts)

    def matching(pattern: str) -> np.ndarray:
        return buffers.to_numpy(pc.match_substring_regex(column, pattern).cast(pa.int8()), np.int8).astype(bool)

    for habit in HABITS:
        has = matching(habit.pattern)
        if not has.any():
            continue
        rows = np.flatnonzero(has)
        found = link(targets, rows, _OF_THOSE_THAT_COULD, has | matching(habit.rival)) if habit.rival else None
        if found := found or link(targets, rows, _OF_ALL):
            yield habit, found
