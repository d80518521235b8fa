"""The settings of an attribution, and the method that they choose."""

from dataclasses import dataclass

from wordprint.errors import SettingError
from wordprint.runtime.wording import option
from wordprint.style.attribution.known import KnownTexts
from wordprint.style.attribution.methods.ensemble import ViewEnsemble
from wordprint.style.attribution.methods.method import AttributionMethod
from wordprint.style.attribution.methods.nearest import Nearest
from wordprint.style.distances import check_distance
from wordprint.style.frequencies import WordList

ENSEMBLE = "ensemble"
# No tuning of this is recorded, so take it as a judgement.
FEWEST_WORDS = 50
"""By default, no shorter text is attributed."""


@dataclass(frozen=True)
class AttributionSettings:
    """The keywords of `attribute`, and the flags of the command."""

    method: str = ENSEMBLE
    """Either `ensemble` or the name of a distance."""
    words: int | None = None
    """For a distance: this, `chars` and `culling` are as in `WordList`."""
    chars: int | None = None
    culling: float = 0
    sample: int | None = None
    """For a distance: cut the known texts into samples of so many words."""
    open_set: bool = True
    """Allow the answer that no candidate wrote a text. Turn it off only if one of them must have."""
    rolling: bool = False
    """Also attribute overlapping windows of `window` words, which start `step` words apart."""
    window: int | None = None
    step: int | None = None
    min_words: int | None = None
    """Answer for every text this long, in place of the rule for "too little text"."""
    typography: bool | None = None
    """Whether quotation marks, dashes and line breaks count as typed. By default they do if the known texts are
    unedited. In published texts they are evened out, since the edition chose them."""

    def __post_init__(self) -> None:
        check_distance(self.method, "method", (ENSEMBLE,))
        for name in ("words", "sample", "window", "step", "min_words"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise SettingError(f"{option(name)} must be 1 or more, not {value}.")
        given = [name for name in ("words", "chars", "culling", "sample") if getattr(self, name)]
        if given and self.method == ENSEMBLE:
            raise SettingError(
                f"{option(given[0])} is a setting of the plain distances. Add one, such as {option('method', 'delta')}."
            )
        if (self.window or self.step) and not self.rolling:
            raise SettingError(f"{option('window')} and {option('step')} go with {option('rolling', True)}.")
        if self.window and self.window < self.fewest_words:
            raise SettingError(f"{option('window')} must be {self.fewest_words} words or more, not {self.window}.")
        if self.method != ENSEMBLE:
            object.__setattr__(self, "words", self.word_list.words)

    @property
    def fewest_words(self) -> int:
        return self.min_words or FEWEST_WORDS

    @property
    def word_list(self) -> WordList:
        return WordList(self.words or WordList.words, self.chars, self.culling)

    def fit(self, known: KnownTexts) -> AttributionMethod:
        if self.method == ENSEMBLE:
            return ViewEnsemble(known, layout=bool(self.typography))
        if size := self.sample:
            whole = known.joined()
            known = whole.split([text.samples(size) for text in whole.texts])
        return Nearest(known, self.method, self.word_list)
