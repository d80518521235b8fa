"""The English language parts that come from the optional libraries. Each is loaded once, on first use."""

import re
import threading
from collections.abc import Callable
from functools import cache, lru_cache, wraps
from importlib.resources import files
from typing import TypeVar

from wordprint.errors import SettingError, UnavailableError

_Loaded = TypeVar("_Loaded")

INSTALL = 'pip install ".[english]"'
_LOADING = threading.RLock()  # The libraries fill their tables lazily, and a second thread would see them half full.
_SHORTEST_CORRECTED, _TWO_EDITS_FROM, _LONGEST_CORRECTED = 3, 6, 30  # In letters. They are judgements, not tuned.


def _part(purpose: str) -> Callable[[Callable[..., _Loaded]], Callable[..., _Loaded]]:
    def decorate(load: Callable[..., _Loaded]) -> Callable[..., _Loaded]:
        once = cache(load)

        @wraps(load)
        def loaded(*arguments: str) -> _Loaded:
            try:
                with _LOADING:
                    return once(*arguments)
            except ImportError as error:
                raise UnavailableError(
                    f"This job uses {purpose}, from the english extra, which is not installed. "
                    f"In a clone of wordprint, run: {INSTALL}"
                ) from error

        return loaded

    return decorate


@_part("Treebank tokens")
def treebank() -> Callable[[str], list[str]]:
    """Text to tokens. The rules split off only a text's last period, so they get it a sentence at a time."""
    from nltk.tokenize import TreebankWordTokenizer

    tokenize = TreebankWordTokenizer().tokenize
    after_period = re.compile(r"(?<=[^.]\.) |(?<=[^.]\.[\"')\]]) ").split
    return lambda text: [token for part in after_period(" ".join(text.split())) for token in tokenize(part)]


@_part("lemmas")
def lemmatizer(language: str) -> Callable[[str], str]:
    """A word to its dictionary form, in lower case."""
    from simplemma import Lemmatizer

    lemmatize = Lemmatizer().lemmatize
    try:
        lemmatize("word", language)
    except ValueError:
        raise SettingError(f"there are no lemmas for the language {language}. Give a code such as en or de.") from None
    return lambda word: lemmatize(word, language).lower()


@_part("spelling correction")
def speller() -> Callable[[str], str]:
    """A word to the commonest known word within one edit, or two if it is long. Otherwise it stays."""
    from symspellpy import SymSpell, Verbosity

    known = SymSpell(max_dictionary_edit_distance=2)
    known.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1, encoding="utf-8-sig")

    @lru_cache(1 << 17)
    def nearest(word: str) -> str:
        edits = 1 if len(word) < _TWO_EDITS_FROM else 2
        with _LOADING:  # Its edit distance works in buffers that all calls share.
            return known.lookup(word, Verbosity.TOP, edits, include_unknown=True)[0].term

    def correct(word: str) -> str:
        if not (_SHORTEST_CORRECTED <= len(word) <= _LONGEST_CORRECTED and word.isascii() and word.isalpha()):
            return word
        right = nearest(word.lower())
        return word if right == word.lower() else right.capitalize() if word[0].isupper() else right

    return correct


@_part("parts of speech")
def tagger() -> Callable[[list[str]], list[str]]:
    """Words to their Penn Treebank tags."""
    from textblob.en import parser

    parser.find_tags(["Loading", "its", "lexicon"])
    return lambda words: [tag for _, tag in parser.find_tags(words)]


@_part("first names")
def first_names() -> frozenset[str]:
    """First names that are common in the United States, in lower case."""
    from faker.providers.person.en_US import Provider

    return frozenset(name.lower() for name in Provider.first_names)
