"""The ASGI application: the playground's files, the gateway, and what all their replies share."""

import asyncio
import mimetypes
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from grpc import StatusCode
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rnnserve_server.web.statuses import Refusal

_PLAYGROUND = Path(__file__).parent.parent / "playground"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # or a browser would mix the files of two releases
}
_LINGER_SECONDS = 5


def application(gateway: ASGIApp) -> ASGIApp:
    routes = [*_playground(), Route("/{path:path}", gateway)]
    handlers = {HTTPException: _no_such_page, Exception: _fault}
    return _Finishing(Starlette(routes=routes, exception_handlers=handlers))


def _playground() -> list[BaseRoute]:
    if not _PLAYGROUND.is_dir():
        return []
    files = StaticFiles(directory=_PLAYGROUND)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and nosniff is set.

    async def index(request: Request) -> Response:
        return await files.get_response("index.html", request.scope)

    return [Route("/", index), Mount("/playground", files)]


async def _no_such_page(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        cause = "the playground's files take GET"
        return Refusal(StatusCode.UNIMPLEMENTED, cause, error.status_code, Allow="GET").response()
    return Refusal(StatusCode.NOT_FOUND, "the playground has no such file").response()


async def _fault(_request: Request, _error: Exception) -> Response:
    return Refusal(StatusCode.INTERNAL, "a fault in the server; its log says where").response()


class _Finishing:
    """Adds the common headers, and lets a caller that was refused early finish sending.

    Closing on unread data resets the connection, and the caller would never see the refusal.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread = True

        async def read() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def write(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            elif unread and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LINGER_SECONDS):
                        while unread:
                            await read()
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, read, write)
