"""The closed word classes of English, in lower case. Saved models rely on these lists staying as they are."""


def _words(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


FIRST_PERSON = _words("i me my mine myself we us our ours ourselves")
SECOND_PERSON = _words("you your yours yourself yourselves")
THIRD_PERSON = _words("he him his himself she her hers herself it its itself they them their theirs themselves")

_DETERMINERS = _words(
    "a an the this that these those all another any both each either every few less many more most much neither no "
    "none other others own same several some such"
)
_INDEFINITES = _words("anybody anyone anything everybody everyone everything nobody nothing somebody someone something")
_QUESTIONS = _words("how what whatever when whenever where wherever whether which who whoever whom whose why")
_PREPOSITIONS = _words(
    "about above across after against along among around as at before behind below beside between beyond by down "
    "during except for from in into of off on onto out over per since through to toward towards under until up upon "
    "via with within without"
)
_CONJUNCTIONS = _words("although and because but if nor or so than though unless whereas while yet")
_AUXILIARIES = _words(
    "am are be been being is was were do does did doing done have has had having can cannot could may might must "
    "ought shall should will would"
)
_ADVERBS = _words(
    "again almost already also always else even ever here however just never not now often once only quite rather "
    "still then there therefore thus too very"
)
# Contractions whole, and the pieces that tokenisers leave of them.
_CONTRACTIONS = _words(
    "aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't weren't won't wouldn't "
    "i'd i'll i'm i've you'd you'll you're you've he'd he'll he's she'd she'll she's it'll it's we'd we'll we're we've "
    "they'd they'll they're they've that's there's what's who's "
    "n't d ll m re s t ve aren couldn didn doesn don hadn hasn isn shouldn wasn weren wouldn"
)

STOP_WORDS = FIRST_PERSON.union(
    SECOND_PERSON,
    THIRD_PERSON,
    _DETERMINERS,
    _INDEFINITES,
    _QUESTIONS,
    _PREPOSITIONS,
    _CONJUNCTIONS,
    _AUXILIARIES,
    _ADVERBS,
    _CONTRACTIONS,
)
