"""What any of wordprint's web applications has: the guard, a page, refusals in JSON, and limits on a body."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from wordprint.errors import DataError, SettingError
from wordprint.serve.guard import Guard, check_token, refusal
from wordprint.serve.limits import Limits

JSON = "application/json"
_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}


async def read_body(request: Request, limits: Limits, arrived: Callable[[int], None] = lambda size: None) -> bytes:
    """Bytes are counted as they arrive, since a chunked body declares no length. `arrived` is told the size so far."""

    def check(size: int) -> None:
        if size > limits.body_bytes:
            limit = f"{limits.body_bytes:,} bytes"
            raise HTTPException(413, f"The body is over the limit of {limit}. Send several requests, or shorter texts.")

    # A page of another site can post a form or plain text here. To post JSON, it would have to be let in.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
        raise HTTPException(415, f"Send the header Content-Type: {JSON}.")
    declared = request.headers.get("content-length", "")
    check(int(declared) if declared.isdecimal() else 0)
    body = bytearray()
    try:
        async with asyncio.timeout(limits.seconds):
            async for chunk in request.stream():
                body += chunk
                check(len(body))
                arrived(len(body))
    except TimeoutError:
        reason = f"The body did not arrive within {limits.seconds:g} seconds."
        raise HTTPException(408, reason, {"Connection": "close"}) from None
    return bytes(body)


def fixed(content: bytes, media_type: str = JSON) -> Callable[[Request], Any]:
    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return endpoint


def guarded_app(
    routes: Sequence[Route], page: Path, host: str, token: str | None, advice: str, public: Collection[str] = ()
) -> Starlette:
    """`page` is the folder of the page's files, which like the `public` paths need no token.

    `advice` is what a request for an unknown path is told.
    """
    check_token(host, token)

    async def refused(request: Request, error: Exception) -> Response:
        if isinstance(error, ClientDisconnect):
            return refusal(400, "The client left.")
        if not isinstance(error, HTTPException):
            return refusal(422, str(error)[:1000])
        reason = f"{error.detail}. {advice}" if error.status_code in (404, 405) else error.detail
        return refusal(error.status_code, reason, error.headers)

    app = Starlette(
        routes=[
            *routes,
            *(Route(path, fixed((page / name).read_bytes(), kind)) for path, (name, kind) in _PAGE.items()),
        ],
        middleware=[Middleware(Guard, host, token, {*public, *_PAGE})],
        exception_handlers=dict.fromkeys((HTTPException, ClientDisconnect, DataError, SettingError), refused),
    )
    app.router.redirect_slashes = False  # A redirect would repeat the client's Host header.
    return app
