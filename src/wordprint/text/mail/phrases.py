"""What mail clients and help desks write around a message, in the common languages.

Each pattern is for one line of at most `LONGEST_LINE` characters, which bounds the time that it takes.
"""

import re

LONGEST_LINE = 300


def _any(*alternatives: str) -> str:
    return f"(?:{'|'.join(alternatives)})"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


WROTE = _pattern(
    r"\b(?:wrote|writes|a écrit|schrieb|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał|pisze|napsal|írta"
    r"|a scris|yazdı|menulis|đã viết|писал|пишет|пише|написа|έγραψε|كتب|כתב)"
    r"|写道|寫道|のメール|書きました|작성|เขียนว่า|लिखा"
)
OPENS_ATTRIBUTION = _pattern(r"(?:on|le|am|el|em|il|op|den|på|w dniu|dne|in article|at)\b|\d|在|\w{2,3}\.?, ")
ADDRESS = re.compile(r"\w@\w")
CLOCK = re.compile(r"\d[:h]\d\d\b|\b(?:um|kl\.?|klo) \d\d?\.\d\d|^On (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), ")
"""A time of day, or a weekday as only a program shortens it."""
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d")

_FORWARDED = _any(
    "forwarded (?:message|by .+)|begin forwarded message|weitergeleitete nachricht|message transféré",
    "anfang der weitergeleiteten nachricht|début du message (?:réexpédié|transféré)|mensaje reenviado",
    "inicio del mensaje reenviado|mensagem (?:encaminhada|reencaminhada)|(?:inizio )?messaggio inoltrato",
    "(?:begin )?doorgestuurd bericht|vidarebefordrat meddelande|пересылаемое сообщение",
    "转发的?邮件|転送されたメッセージ",
)
_ORIGINAL = _any(
    "original (?:message|e-?mail)|reply message|ursprüngliche nachricht|original-?nachricht|message d['’]origine",
    "message original|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht",
    "ursprungligt meddelande|oprindelig meddelelse|opprinnelig melding|alkuperäinen viesti|wiadomość oryginalna",
    "исходное сообщение|原始邮件|原始郵件|元のメッセージ|원본 메시지",
)
FORWARD = _pattern(rf"[-_= ]*+{_FORWARDED} ?[-_=:][-_= ]*+$")
EARLIER = _pattern(
    rf"[-_=]{{2,}}+ ?{_ORIGINAL} ?[-_=]{{2,}}+$"
    r"|\W*+(?:(?:please )?(?:type|write|enter) (?:your (?:reply|response) )?|(?:please )?(?:reply|respond) )"
    r"above this line\b.{0,40}$|##-.+-##$"
)
RULE = re.compile(r"[-_=*—]{3,}+$")

_COLON = r"\*? ?[:：]"
SENDER = _pattern(
    rf"\*?(?:from|von|de|da|van|från|fra|od|lähettäjä|kimden|от|від|发件人|寄件者|差出人|보낸 ?사람){_COLON}"
)
SENT = _pattern(
    r"\*?(?:sent|gesendet|envoyé|enviad[oa](?: el| em)?|inviato|verzonden|skickat|sendt|wysłano|odesláno|lähetetty"
    rf"|gönderildi|отправлено|надіслано|发送时间|寄件日期|送信日時|보낸 ?날짜){_COLON}"
)
DATE = _pattern(rf"\*?(?:date|datum|fecha|data|dato|tarih|дата|日期|时间|日付|날짜){_COLON}")
SUBJECT = _pattern(
    r"\*?(?:subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|předmět|aihe|konu|тема|主题|主旨"
    rf"|件名|제목){_COLON}"
)
REPLY_SUBJECT = _pattern(rf"(?:\[[^\]]*+\] ?)?(?:re|aw|sv|antw|odp|fwd?|wg|tr|rv|enc|回复|答复|转发){_COLON}")

SENT_FROM = _pattern(
    _any(
        r"sent (?:from|via|with|using) (?:my |the )?(?:\w+ ){0,2}"
        r"(?:i?phone|ipad|android|samsung|galaxy|blackberry|smartphone|mobile|outlook|mail|gmail)(?: [\w.]+){0,4}",
        r"(?:get|télécharger|obtener|obter) outlook \w+ (?:ios|android|mac)|von meinem [\w ]{3,30} gesendet",
        r"(?:envoyé de(?:puis)? mon|enviado d(?:esde mi|o meu)|inviato da(?:l mio)?|verstuurd vanaf mijn"
        r"|skickat från min|отправлено с) (?:iphone|ipad|android|samsung|galaxy|smartphone)",
        r"发自我的 ?\w+|iPhoneから送信",
    )
    + r"\.?(?: ?<http\S+>)?$"
)
CLOSING = _pattern(
    _any(
        r"(?:(?:with|thanks?(?: you)?(?: and| &|,)) )?(?:(?:very )?(?:best|kind|kindest|warm|warmest) )?"
        r"(?:regards|wishes)",
        r"(?:many )?thanks(?: again| a lot| so much| in advance)?|thank you(?: very much| so much| in advance)?",
        r"(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|(?:all the )?best|cheers|yours",
        r"warmly|respectfully|br|rgds",
        r"(?:mit )?(?:freundliche|beste|viele|liebe|herzliche|schöne)n? grü(?:ß|ss)en?|gru(?:ß|ss)|mfg",
        r"danke|vielen dank",
        r"(?:bien )?cordialement|bien à vous|(?:sincères|meilleures) salutations|merci(?: d['’]avance)?",
        r"(?:un )?saludos?(?: cordial(?:es)?)?|atentamente|(?:muchas )?gracias|atenciosamente|cumprimentos|obrigad[oa]",
        r"(?:cordiali |distinti )?saluti|grazie|(?:met )?vriendelijke groet(?:en)?|groet(?:en|jes)|mvh",
        r"(?:med )?(?:vänliga? hälsning(?:ar)?|ven(?:n)?lig hilsen)|pozdrawiam|z poważaniem|s pozdravem|с уважением",
        r"terveisin|saygılarımla|此致|祝好|敬具",
    )
    + r"(?:[,.!，]*+$|, (?P<name>.+))"
)
GREETING = _pattern(r"(?:hi|hello|hey|dear|hallo|bonjour|hola|olá|ciao|hej)(?: [\w.]++){0,2}[,!]?$")
POSTSCRIPT = _pattern(r"p\.? ?p?\.?s\b")
CONTACT = _pattern(r"\w@\w|www\.|https?://|\d[\d ().-]{7,}\d")
LEGAL_NOTICE = _pattern(
    r"\W*+(?:(?:confidentiality(?: notice)?|disclaimer|notice|important): .*(?:confidential|intended|privileged)"
    r"|(?:this|the (?:information|contents?) (?:\w+ ){1,3}this) (?:e-?mail|message|communication|transmission)\b"
    r".*(?:confidential|privileged|intended (?:only|solely))|please consider the environment|diese e-?mail.*vertraulich"
    r"|ce (?:message|courriel).*confidentiel|este (?:mensaje|correo).*confidencial)"
)
