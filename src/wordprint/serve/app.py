"""The ASGI application: its paths, and the lane that each request takes."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from wordprint.errors import DataError, SettingError
from wordprint.model.declining import Backlog
from wordprint.model.model import Model
from wordprint.serve import answers, openapi, questions
from wordprint.serve.guard import Guard, check_token, refusal
from wordprint.serve.limits import SHORT_BYTES, SHORT_TEXTS, Limits
from wordprint.serve.queues import Batcher, Lane, Room

_JSON = "application/json"
_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_PATHS = "Use POST /predict, POST /explain, GET /health or GET /openapi.json."


class _Service:
    """Short predictions, short explanations and everything long each have a thread of their own."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._batcher = Batcher(partial(answers.predictions, model))
        self._explaining, self._long = Lane("explanations"), Lane("long")
        self._short_room, self._long_room = Room(limits.short_requests), Room(limits.held_bytes)

    async def predict(self, request: Request) -> Response:
        with ExitStack() as answered:
            body = await self._body(request, answered)
            if len(body) > SHORT_BYTES:
                question = await self._long.run(questions.to_predict, body, self._model, self._limits)
            elif len((question := questions.to_predict(body, self._model, self._limits)).texts) <= SHORT_TEXTS:
                self._short_room.take(1, answered)
                return Response(await self._batcher.ask(question), media_type=_JSON)
            # A small body can ask for a large answer, which is held too.
            self._long_room.take(SHORT_BYTES + 64 * question.top * len(question.texts), answered)
            backlog = answered.enter_context(Backlog(question.declining))
            for texts in answers.turns(question.texts):
                if await request.is_disconnected():
                    raise ClientDisconnect
                backlog.add(await self._long.run(answers.label, self._model, texts))
            return Response(await self._long.run(answers.body, backlog.declined(), question.top), media_type=_JSON)

    async def explain(self, request: Request) -> Response:
        with ExitStack() as answered:
            body = await self._body(request, answered)
            lane = self._long if len(body) > SHORT_BYTES else self._explaining
            if lane is self._explaining:
                self._short_room.take(1, answered)
            question = await lane.run(questions.to_explain, body, self._limits)
            if await request.is_disconnected():
                raise ClientDisconnect
            return Response(await lane.run(answers.explanation, self._model, question), media_type=_JSON)

    async def _body(self, request: Request, until: ExitStack) -> bytes:
        """Bytes are counted as they arrive, since a chunked body declares no length."""
        # A page of another site can post a form or plain text here. To post JSON, it would have to be let in.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != _JSON:
            raise HTTPException(415, f"Send the header Content-Type: {_JSON}.")
        declared = request.headers.get("content-length", "")
        self._check_size(int(declared) if declared.isdecimal() else 0)
        body, counted = bytearray(), 0
        try:
            async with asyncio.timeout(self._limits.seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
                    if len(body) > counted + SHORT_BYTES:
                        self._long_room.take(len(body) - counted, until)
                        counted = len(body)
        except TimeoutError:
            reason = f"The body did not arrive within {self._limits.seconds:g} seconds."
            raise HTTPException(408, reason, {"Connection": "close"}) from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._limits.body_bytes:
            limit = f"{self._limits.body_bytes:,} bytes"
            raise HTTPException(413, f"The body is over the limit of {limit}. Send several requests, or shorter texts.")


def _fixed(content: bytes, media_type: str = _JSON) -> Callable[[Request], Any]:
    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return endpoint


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return refusal(400, "The client left.")
    if not isinstance(error, HTTPException):
        return refusal(422, str(error)[:1000])
    reason = f"{error.detail}. {_PATHS}" if error.status_code in (404, 405) else error.detail
    return refusal(error.status_code, reason, error.headers)


def create_app(
    model: Model, *, host: str = "127.0.0.1", token: str | None = None, limits: Limits | None = None
) -> Starlette:
    """For any ASGI server. `host` is the address that it will listen on: any but loopback needs a `token`."""
    check_token(host, token)
    limits = limits or Limits()
    service, folder = _Service(model, limits), Path(__file__).with_name("page")
    app = Starlette(
        routes=[
            Route("/predict", service.predict, methods=["POST"]),
            Route("/explain", service.explain, methods=["POST"]),
            Route("/health", _fixed(answers.encode({"status": "ok"}))),
            Route("/openapi.json", _fixed(answers.encode(openapi.describe(model, limits, token is not None)))),
            *(Route(path, _fixed((folder / name).read_bytes(), kind)) for path, (name, kind) in _PAGE.items()),
        ],
        middleware=[Middleware(Guard, host, token, {"/health", *_PAGE})],
        exception_handlers=dict.fromkeys((HTTPException, ClientDisconnect, DataError, SettingError), _refused),
    )
    app.router.redirect_slashes = False  # A redirect would repeat the client's Host header.
    return app
