"""Cleaning steps that cut a text into tokens, or rewrite its words. They leave one space between tokens.

Each function here sets a step up, and returns a function of one text that is for one thread.
"""

import html
import re
from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any

from wordprint.errors import SettingError
from wordprint.text import english
from wordprint.text.function_words import STOP_WORDS

Rewrite = Callable[[str], str]

MAX_PATTERN, MAX_REPEATS = 500, 1_000_000
_PATTERN_SECONDS, _PATTERN_SECONDS_A_CHARACTER = 5.0, 1e-5
_LETTER = r"[\p{L}\p{M}\p{N}]"
# Only complete references: html.unescape alone would also rewrite the `&copy=1` of an address.
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
# A tag with more than a name must have an attribute, so that `x<y and z>3` is not one.
_MARKUP = re.compile(
    r"<(script|style)\b[^<>]*+>[^<]*+</\1>|<![^<>]*+>|</?[a-z][a-z0-9:-]*+(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>", re.IGNORECASE
)


@cache
def _compiled(pattern: str) -> Any:
    import regex  # Unlike re, it counts vowel marks among \w, and can stop a pattern that runs away.

    if len(pattern) > MAX_PATTERN:
        raise SettingError(f"the pattern has {len(pattern):,} characters, and the limit is {MAX_PATTERN}.")
    # Compiling writes counted repeats out in full, and nested ones multiply.
    if prod(int(least) or 1 for least in re.findall(r"(?<=\{)[0-9]+", "".join(pattern.split()))) > MAX_REPEATS:
        raise SettingError(f"the counts in braces in {pattern} multiply to over {MAX_REPEATS:,}. Use + or * for some.")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise SettingError(f"{pattern} is not a regular expression: {error}.") from None


def word_pattern() -> Any:
    """A run of letters and digits, with any apostrophes inside it."""
    return _compiled(f"{_LETTER}+(?:['’]{_LETTER}+)*")


def _by_word(change: Rewrite) -> Rewrite:
    """Punctuation stays where it is, so this works the same before a tokeniser and after one."""
    substitute = word_pattern().sub

    @cache
    def piece(token: str) -> str:
        return substitute(lambda word: change(word[0].replace("’", "'")), token)

    return lambda text: " ".join(filter(None, map(piece, text.split())))


def without_markup() -> Rewrite:
    """Entities go first, since escaped tags such as `&lt;br&gt;` are common in scraped text."""

    def character(entity: re.Match[str]) -> str:
        return html.unescape(f"&{entity[1]};")

    return lambda text: _MARKUP.sub(" ", _ENTITY.sub(character, text))


def alphanumeric() -> Rewrite:
    find = _compiled(f"{_LETTER}+").findall
    return lambda text: " ".join(find(text))


def matches(pattern: str) -> Rewrite:
    compiled = _compiled(pattern)

    def tokens(text: str) -> str:
        allowed = _PATTERN_SECONDS + _PATTERN_SECONDS_A_CHARACTER * len(text)
        try:
            if compiled.groups:
                return " ".join([found[0] for found in compiled.finditer(text, timeout=allowed, concurrent=False)])
            return " ".join(compiled.findall(text, timeout=allowed, concurrent=False))
        except TimeoutError:
            raise SettingError(
                f"the pattern {pattern} took over {allowed:.0f} s on one text. Write it without nested repeats."
            ) from None

    return tokens


def treebank() -> Rewrite:
    tokens = english.treebank()
    return lambda text: " ".join(tokens(text))


def stems(algorithm: str) -> Rewrite:
    import Stemmer

    if algorithm not in Stemmer.algorithms():
        raise SettingError(f"there are no stems for {algorithm}. Choose among {', '.join(Stemmer.algorithms())}.")
    stem = Stemmer.Stemmer(algorithm, 0).stemWord
    return _by_word(lambda word: stem(word.lower()) or word.lower())


def lemmas(language: str) -> Rewrite:
    return _by_word(english.lemmatizer(language))


def spelling() -> Rewrite:
    return _by_word(english.speller())


def without_stop_words(listed: str) -> Rewrite:
    """`listed` has spaces or commas between its words. If it is empty, the English list is used."""
    unwanted = frozenset(listed.lower().replace(",", " ").split()) or STOP_WORDS
    return _by_word(lambda word: "" if word.lower() in unwanted else word)
