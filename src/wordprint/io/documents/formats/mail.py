"""The headers and the body of one mail."""

import re
from datetime import UTC
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime

from wordprint.errors import DataError
from wordprint.text.decode import decode, with_newlines
from wordprint.text.mail.html import is_html
from wordprint.text.mail.messages import as_plain_mail

_LONGEST_HEADER = 5000  # The rest of a longer header is left out, since decoding it takes quadratic time.
_ADDRESSES = ("from", "to", "cc", "bcc", "reply-to", "sender")
_UNSTRUCTURED = HeaderRegistry(use_default_map=False)
# Mail that declares ISO-8859-1 is often Windows-1252, whose curly quotes would become control characters.
_CONTROLS = re.compile("[\x80-\x9f]")
_STUB = re.compile(r"(?=.{,300}\Z).*(?:html|browser)", re.IGNORECASE | re.DOTALL)  # As in "This message is in HTML."
_SOFT_BREAK = re.compile(r"^(?!>|-- $)(.*) \n(?=[^>\n])", re.MULTILINE)


class _RawHeaders(Compat32):
    """Headers stay strings, whatever they hold. The default policy is slow, and raises on some faulty addresses."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


def _parse(data: bytes, name: str, headers_only: bool) -> Message:
    try:
        return BytesParser(policy=_RawHeaders()).parsebytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), headers_only)
    except RecursionError:
        raise DataError(f"{name}: its parts are nested too deeply.") from None


def read_headers(data: bytes, name: str, encoding: str | None) -> dict[str, str]:
    """The first header of each name, by its name in lower case. Addresses are bare, and the date is in UTC."""
    return _headers(_parse(re.split(rb"\n\r?\n", data.lstrip(), maxsplit=1)[0], name, True), name, encoding)


def mail_text(data: bytes, name: str, encoding: str | None, fields: tuple[str, ...]) -> str:
    """These headers and, for `body`, the body, with an empty line between them."""
    message = _parse(data, name, False)
    found = _headers(message, name, encoding, fields) | {"body": _body(message, name, encoding)}
    return "\n\n".join(filter(None, map(found.get, fields)))


def _headers(message: Message, name: str, encoding: str | None, only: tuple[str, ...] = ()) -> dict[str, str]:
    raw = {key.lower(): value for key, value in reversed(message.items()) if not only or key.lower() in only}
    return {key: _header(key, value[:_LONGEST_HEADER], name, encoding) for key, value in reversed(raw.items())}


def _header(key: str, value: str, name: str, encoding: str | None) -> str:
    if not value.isascii():
        value = _decoded(value.encode("ascii", "surrogateescape"), "utf-8", name, encoding)
    value = " ".join(value.split())
    try:
        if key in _ADDRESSES and (found := [address for _, address in getaddresses([value]) if "@" in address]):
            return ", ".join(found).lower()
        if key == "date":
            date = parsedate_to_datetime(value)
            return (date.astimezone(UTC) if date.tzinfo else date).strftime("%Y-%m-%d %H:%M:%S")
        return _as_windows(str(_UNSTRUCTURED(key, value))) if "=?" in value else value
    except (ValueError, OverflowError, RecursionError):
        return value


def _as_windows(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("latin-1").decode("cp1252", "ignore"), text)


def _decoded(data: bytes, declared: str | None, name: str, encoding: str | None) -> str:
    try:
        return _as_windows(data.decode(declared or encoding or "utf-8"))
    except (LookupError, ValueError):  # The declared character set is unknown, or is not the true one.
        return decode(data, name, encoding)


def _body(part: Message, name: str, encoding: str | None) -> str:
    """The text that a reader sees, without attached files. Of alternatives, it is the first that is no stub."""
    kind = part.get_content_type()
    if part.is_multipart():
        inner = [each for each in part.get_payload() if isinstance(each, Message)]
        texts = filter(None, (_body(each, name, encoding) for each in inner))
        if kind == "message/rfc822":
            return "---------- Forwarded message ----------\n\n" + "".join(texts)
        if kind != "multipart/alternative":
            return "\n\n".join(texts)
        first = next(texts, "")
        return next(texts, first) if _STUB.match(first) else first
    # A mail whose parts cannot be told apart is read as it stands.
    readable = kind in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    data = part.get_payload(decode=True)
    if not readable or part.get_content_disposition() == "attachment" or not isinstance(data, bytes):
        return ""
    text = with_newlines(_decoded(data, part.get_content_charset(), name, encoding))
    if kind == "text/html" or is_html(text):
        return as_plain_mail(text)
    if str(part.get_param("format")).lower() == "flowed":
        text = _SOFT_BREAK.sub(r"\1" if str(part.get_param("delsp")).lower() == "yes" else r"\1 ", text)
    return text.strip()
