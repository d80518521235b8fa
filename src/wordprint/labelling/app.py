"""The page's web application. Every path but the page's own files takes a JSON object that names the tab."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from wordprint.analysis.labelling.snapshot import Row
from wordprint.labelling.desk import Desk
from wordprint.serve.answers import encode
from wordprint.serve.guarded import JSON, guarded_app, read_body
from wordprint.serve.limits import Limits

LIMITS = Limits(body_bytes=1_000_000)
Fields = dict[str, Any]


def _check_site(request: Request) -> None:
    """A browser says which site a request comes from. Another port of this machine is another site."""
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site", "same-origin")
    if site != "same-origin" or (origin is not None and origin.partition("://")[2] != request.headers.get("host")):
        raise HTTPException(403, "This server answers only to its own page.")


def _field(fields: Fields, name: str, kind: type) -> Any:
    value: Any = fields.get(name)
    if not isinstance(value, kind) or (isinstance(value, list) and not all(isinstance(each, str) for each in value)):
        raise HTTPException(400, f"The field {name} is missing, or is of the wrong type.")
    return value


def _answer(desk: Desk, fields: Fields) -> Fields:
    likeliest, suggested = (tuple(_field(fields, name, list)) for name in ("likeliest", "suggested"))
    row = Row(_field(fields, "position", int), _field(fields, "chosen", str), likeliest, suggested)
    labels = None if fields.get("labels") is None else _field(fields, "labels", list)
    return desk.answer(fields["tab"], row, _field(fields, "id", str), labels)


def _route(path: str, action: Callable[[Fields], Fields]) -> Route:
    async def endpoint(request: Request) -> Response:
        _check_site(request)
        try:
            fields = dict(json.loads(await read_body(request, LIMITS)))
        except (ValueError, TypeError, RecursionError):
            raise HTTPException(400, "The body must be a JSON object.") from None
        _field(fields, "tab", str)
        try:
            return Response(encode(await asyncio.to_thread(action, fields)), media_type=JSON)
        except OSError as error:
            reason = f"Not saved: {error.strerror}. Free some disk, or close the file in other programs, and try again."
            raise HTTPException(507, reason) from None

    return Route(path, endpoint, methods=["POST"])


def create_app(desk: Desk, host: str, token: str | None) -> Starlette:
    routes = [
        _route("/show", lambda fields: desk.show(fields["tab"])),
        _route("/answer", lambda fields: _answer(desk, fields)),
        _route("/undo", lambda fields: desk.undo(fields["tab"])),
        _route("/progress", lambda fields: desk.progress()),
    ]
    return guarded_app(routes, Path(__file__).with_name("page"), host, token, "The page is at /.")
