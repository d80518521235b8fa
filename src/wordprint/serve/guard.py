"""Who may ask, and what every answer carries."""

import hmac
import ipaddress
import logging
import re
import traceback
from collections.abc import Collection, Mapping
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordprint.errors import SettingError
from wordprint.serve.answers import encode

_SHORTEST_TOKEN = 16
_MAKE_TOKEN = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
_GIVE_TOKEN = "the command takes it from WORDPRINT_TOKEN or --token-file, and Python as token="
_HOST = re.compile(r"(?:\[([0-9a-fA-F:.]{2,45})\]|([\w.-]{1,253}))(?::\d{1,5})?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


@lru_cache(64)
def is_loopback(host: str) -> bool:
    """By its spelling alone. Whoever owns a name can point it at 127.0.0.1, so a look-up would prove nothing."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def check_token(host: str, token: str | None) -> None:
    if token is None:
        if not is_loopback(host):
            raise SettingError(f"Other machines can reach {host}, so it needs a token: {_GIVE_TOKEN}. {_MAKE_TOKEN}")
    elif len(token) < _SHORTEST_TOKEN or not re.fullmatch("[!-~]+", token):
        raise SettingError(
            f"The token must be {_SHORTEST_TOKEN} or more ASCII characters, with no spaces. {_MAKE_TOKEN}"
        )


def refusal(status: int, reason: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode({"error": reason}), status, headers, "application/json")


class Guard:
    """Middleware. `public` paths need no token, and so must tell nothing about the model."""

    def __init__(self, app: ASGIApp, host: str, token: str | None, public: Collection[str]) -> None:
        self._app, self._local, self._token, self._public = app, is_loopback(host), token, public

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if self._local:
            named = _HOST.fullmatch(",".join(headers.getlist("host")))
            if not named or not is_loopback(named[1] or named[2]):
                return refusal(403, "This server answers only to localhost or a loopback address in the Host header.")
        if self._token is None:
            # Another ASGI server may have been told to listen more widely than the app was.
            address, port = scope.get("server") or ("", None)
            if port is not None and not is_loopback(address):
                return refusal(403, "This server has no token, so it answers only on a loopback address.")
        elif scope["path"].removeprefix(scope.get("root_path", "")) not in self._public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if not hmac.compare_digest(given.strip().encode(), self._token.encode()) or scheme.lower() != "bearer":
                reason = "The token is missing or wrong. Send the header Authorization: Bearer TOKEN."
                return refusal(401, reason, {"WWW-Authenticate": "Bearer"})
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            return await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)
        except Exception as error:
            # The exception's message may quote a text, so only its type and its place are logged.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("wordprint.serve").error(
                "%s while answering a request:\n%s", type(error).__name__, frames
            )
        return await refusal(500, "The server failed. Its log says where.")(scope, receive, send_with_headers)
