"""The ASGI application: its paths, and the lane that each request takes."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from wordprint.model.declining import Backlog
from wordprint.model.model import Model
from wordprint.serve import answers, openapi, questions
from wordprint.serve.guarded import JSON, fixed, guarded_app, read_body
from wordprint.serve.limits import SHORT_BYTES, SHORT_TEXTS, Limits
from wordprint.serve.queues import Batcher, Lane, Room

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
                return Response(await self._batcher.ask(question), media_type=JSON)
            # A small body can ask for a large answer, which is held too.
            self._long_room.take(SHORT_BYTES + 64 * question.top * len(question.texts), answered)
            backlog = answered.enter_context(Backlog(question.declining))
            for texts in answers.turns(question.texts):
                if await request.is_disconnected():
                    raise ClientDisconnect
                backlog.add(await self._long.run(answers.label, self._model, texts))
            return Response(await self._long.run(answers.body, backlog.declined(), question.top), media_type=JSON)

    async def explain(self, request: Request) -> Response:
        with ExitStack() as answered:
            body = await self._body(request, answered)
            lane = self._long if len(body) > SHORT_BYTES else self._explaining
            if lane is self._explaining:
                self._short_room.take(1, answered)
            question = await lane.run(questions.to_explain, body, self._limits)
            if await request.is_disconnected():
                raise ClientDisconnect
            return Response(await lane.run(answers.explanation, self._model, question), media_type=JSON)

    async def _body(self, request: Request, until: ExitStack) -> bytes:
        """A long body takes up room as it arrives, and keeps it `until` it is answered."""
        counted = 0

        def arrived(size: int) -> None:
            nonlocal counted
            if size > counted + SHORT_BYTES:
                self._long_room.take(size - counted, until)
                counted = size

        return await read_body(request, self._limits, arrived)


def create_app(
    model: Model, *, host: str = "127.0.0.1", token: str | None = None, limits: Limits | None = None
) -> Starlette:
    """For any ASGI server. `host` is the address that it will listen on: any but loopback needs a `token`."""
    limits = limits or Limits()
    service = _Service(model, limits)
    routes = [
        Route("/predict", service.predict, methods=["POST"]),
        Route("/explain", service.explain, methods=["POST"]),
        Route("/health", fixed(answers.encode({"status": "ok"}))),
        Route("/openapi.json", fixed(answers.encode(openapi.describe(model, limits, token is not None)))),
    ]
    return guarded_app(routes, Path(__file__).with_name("page"), host, token, _PATHS, {"/health"})
