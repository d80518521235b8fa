"""One client's connection. Uvicorn alone would wait for headers of any size, for any time."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from wordprint.serve.answers import encode
from wordprint.serve.limits import HEADER_BYTES

_REASON = encode({"error": f"The headers are over the limit of {HEADER_BYTES:,} bytes."})
_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-type: application/json\r\nconnection: close\r\n"
    b"content-length: %d\r\n\r\n%b" % (len(_REASON), _REASON)
)


class Connection(HttpToolsProtocol):
    """Dropped if the client takes over `seconds` to send its headers or to take an answer. The app times the body."""

    seconds: float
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
        self._wait_for_client()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)  # Until the parser shows that they were something else.
        super().data_received(data)
        if self._header_bytes > HEADER_BYTES and not self.transport.is_closing():
            self.transport.write(_TOO_LARGE)
            self.transport.close()

    def on_headers_complete(self) -> None:
        self._header_bytes = 0
        if not self.transport.get_write_buffer_size():
            self._stop_waiting()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        self._wait_for_client()
        super().on_response_complete()
