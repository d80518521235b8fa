"""Which languages a column of texts is in. py3langid tells each text's, from a model that comes inside its package."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import regex

from wordprint.runtime.wording import with_and

# Where no source is given below, no tuning is recorded, so take the constant as a judgement.
_TEXTS, _CHARACTERS = 500, 400  # This much of this many texts is read, which finds a share to within 4 points.
_SURE = 0.5  # Above this probability, under 2% of tweets, questions and three-word texts got a wrong language.
_WORTH_NAMING = 0.05  # A language with a smaller share of the texts is not named.
_LARGE_BYTES = 5_000_000  # Beside more text than this, the identifier's memory matters more than loading it again.
# Varieties that encoders do not list apart from their standard language.
_STANDARD = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh", "nn": "no", "pcm": "en"}
_NOT_LANGUAGE = regex.compile(r"\S*(?:://|@)\S*")  # Links, addresses and handles.
_NAMES = dict(
    pair.split(":")
    for pair in """
    af:Afrikaans am:Amharic ar:Arabic az:Azerbaijani be:Belarusian bg:Bulgarian bn:Bengali bs:Bosnian ca:Catalan
    cs:Czech cy:Welsh da:Danish de:German el:Greek en:English eo:Esperanto es:Spanish et:Estonian eu:Basque fa:Persian
    fi:Finnish fr:French ga:Irish gl:Galician gu:Gujarati ha:Hausa he:Hebrew hi:Hindi hr:Croatian hu:Hungarian
    hy:Armenian id:Indonesian ig:Igbo is:Icelandic it:Italian ja:Japanese ka:Georgian kk:Kazakh km:Khmer kn:Kannada
    ko:Korean ku:Kurdish la:Latin lo:Lao lt:Lithuanian lv:Latvian mk:Macedonian ml:Malayalam mn:Mongolian mr:Marathi
    ms:Malay mt:Maltese my:Burmese ne:Nepali nl:Dutch no:Norwegian pa:Punjabi pl:Polish ps:Pashto pt:Portuguese
    ro:Romanian ru:Russian si:Sinhala sk:Slovak sl:Slovene so:Somali sq:Albanian sr:Serbian sv:Swedish sw:Swahili
    ta:Tamil te:Telugu th:Thai tl:Tagalog tr:Turkish uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese xh:Xhosa yo:Yoruba
    zh:Chinese zu:Zulu
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Languages:
    shares: dict[str, float]
    """The share of the texts in each language, by ISO 639 code, largest first. Some texts may be in none."""

    def share_in(self, codes: Collection[str]) -> float:
        """The share of the texts that are in any of these languages."""
        return sum(share for code, share in self.shares.items() if code in codes)

    def __str__(self) -> str:
        """Such as `French`, or `German (60%) and French (38%)`."""
        named = {
            _NAMES.get(code, f"the language {code}"): it for code, it in self.shares.items() if it >= _WORTH_NAMING
        }
        if not named:
            return "many languages" if sum(self.shares.values()) > 0.5 else "no language that could be told"
        if max(named.values()) >= 1 - 2 * _WORTH_NAMING and len(named) == 1:
            return next(iter(named))
        return with_and(f"{name} ({share:.0%})" for name, share in named.items())


@cache
def _identifier() -> Any:
    """It takes most of a second to load, and 100 MB to hold."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True, min_confidence=_SURE)


def _identify(text: str) -> str:
    code = _identifier().classify(text)[0]
    return _STANDARD.get(code, code)


def _excerpt(text: str) -> str:
    """From the middle, since a long text may start with a header or a notice in another language."""
    start = max(len(text) - _CHARACTERS, 0) // 2
    return _NOT_LANGUAGE.sub(" ", text[start : start + _CHARACTERS])


def is_in(text: str, codes: Collection[str]) -> bool:
    """Whether the text is probably in one of these languages, even if it is too short to tell which."""
    ranked = _identifier().rank(_excerpt(text))
    return sum(probability for code, probability in ranked if _STANDARD.get(code, code) in codes) > _SURE


def find_languages(texts: pa.ChunkedArray) -> Languages:
    """The languages of a fixed random sample of the texts. Those too short to tell alone are judged together."""
    rows = np.sort(np.random.default_rng(0).choice(len(texts), min(_TEXTS, len(texts)), replace=False))
    sample = [_excerpt(texts[int(row)].as_py() or "") for row in rows]
    codes = list(map(_identify, sample))
    together = _identify(" ".join(text for text, code in zip(sample, codes, strict=True) if code == "und"))
    if texts.nbytes > _LARGE_BYTES:
        _identifier.cache_clear()
    counts = Counter(together if code == "und" else code for code in codes)
    return Languages({code: count / len(codes) for code, count in counts.most_common() if code not in ("und", "zxx")})
