"""One client's connection.

Uvicorn has no setting that limits the time a client takes over its headers or its answer, and an ASGI application
cannot see either. Its fast protocol also takes headers of any size, and drops the body of a request that offers an
upgrade. So this module extends that protocol. The class is not part of uvicorn's documented interface, which is why
pyproject.toml holds uvicorn to one minor version. Run tests/serve before raising that bound.
"""

import asyncio
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from wordprint.serve.answers import encode
from wordprint.serve.limits import HEADER_BYTES

_REASON = encode({"error": f"The headers are over the limit of {HEADER_BYTES:,} bytes."})
_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-type: application/json\r\nconnection: close\r\n"
    b"content-length: %d\r\n\r\n%b" % (len(_REASON), _REASON)
)


class _Parser(httptools.HttpRequestParser):
    """The parser stops after the headers of a request that offers an upgrade. This one keeps what it had not read."""

    unread = b""

    def __init__(self, protocol: Any) -> None:
        super().__init__(protocol)
        # As in uvicorn: a request that closes the connection is answered even if more bytes follow it.
        self.set_dangerous_leniencies(lenient_data_after_close=True)

    def feed_data(self, data: Any) -> None:
        try:
            super().feed_data(data)
        except httptools.HttpParserUpgrade as stop:
            self.unread = data[stop.args[0] :]


class Connection(HttpToolsProtocol):
    """Dropped if the client takes over `seconds` to send its headers or to take an answer. The app times the body.

    An offer to upgrade, such as the `Upgrade: h2c` of Java's client and `curl --http2`, is declined by parsing the
    request again without that header (RFC 9110, section 7.8, lets a server ignore it).
    """

    seconds: float
    parser: _Parser
    _head_without_upgrade = b""
    _timer: asyncio.TimerHandle | None = None
    _header_bytes = 0

    def _stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _wait_for_client(self) -> None:
        self._stop_waiting()
        self._timer = self.loop.call_later(self.seconds, self.transport.abort)

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.parser = _Parser(self)
        self._wait_for_client()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)  # Until the parser shows that they were something else.
        super().data_received(data)
        while self._head_without_upgrade and not self.transport.is_closing():
            again = self._head_without_upgrade + self.parser.unread
            self._head_without_upgrade, self.parser = b"", _Parser(self)
            super().data_received(again)
        if self._header_bytes > HEADER_BYTES and not self.transport.is_closing():
            self.transport.write(_TOO_LARGE)
            self.transport.close()

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers):
            start = b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
            lines = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            self._head_without_upgrade = b"\r\n".join([start, *lines, b"", b""])
            return
        self._header_bytes = 0
        if not self.transport.get_write_buffer_size():
            self._stop_waiting()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._head_without_upgrade:
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._wait_for_client()
        super().on_response_complete()
