"""The page and `api.answer` over HTTP, for a browser on this machine and for nothing else."""

import asyncio
import mimetypes
import socket
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from recursa.core.errors import InputError
from recursa.web import api
from recursa.web.workers import Workers

_HOST = "127.0.0.1"
_MOST_CONNECTIONS, _SECONDS_TO_SEND = 200, 10
_HEADERS = [
    ("cache-control", "no-cache"),  # Or an upgrade would mix old files with new.
    ("content-security-policy", "frame-ancestors 'none'"),  # The page itself states the rest.
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
]


def serve(port: int, announce: Callable[[str], None]) -> None:
    """Serve until a signal comes. `announce` gets the address when questions can be answered."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(f"Cannot listen on port {port}: {cause}. Give another `port`.") from None
    # Or the second part of each reply waits 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise.
    with listener:
        _Server(Workers(), announce).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, workers: Workers, announce: Callable[[str], None]) -> None:
        self._workers, self._announce = workers, announce
        config = uvicorn.Config(
            _app(workers),
            log_level="warning",
            headers=_HEADERS,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            limit_concurrency=_MOST_CONNECTIONS,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        assert sockets
        await self._workers.start()
        await super().startup(sockets)
        self._announce(f"http://{_HOST}:{sockets[0].getsockname()[1]}/")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._workers.close()  # First, since uvicorn waits for every reply to end.
        await super().shutdown(sockets)


def _app(workers: Workers) -> Starlette:
    catalogue = api.catalogue()

    async def ask(request: Request) -> Response:
        # Another site cannot send this type without asking leave, which is never given.
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return PlainTextResponse("Send application/json.", 415)
        try:
            body = await asyncio.wait_for(request.body(), _SECONDS_TO_SEND)
        except (TimeoutError, ClientDisconnect):
            return PlainTextResponse("The request did not arrive whole.", 408)
        text = body.decode(errors="replace")
        return StreamingResponse(workers.ask(text), media_type="application/x-ndjson")

    return Starlette(
        routes=[
            Route("/ask", ask, methods=["POST"]),
            Route("/catalogue.json", lambda _: JSONResponse(catalogue)),
            Mount("/", StaticFiles(packages=[("recursa.web", "static")], html=True)),
        ],
        middleware=[
            # A site whose own name resolves to this machine would otherwise be the same origin.
            Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"]),
            Middleware(_own_origin_only),
        ],
        max_body_size=api.MOST_CHARACTERS,
    )


def _own_origin_only(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Request(scope).headers if scope["type"] == "http" else None
        if headers and headers.get("origin") not in (None, f"http://{headers['host']}"):
            await PlainTextResponse("Other origins are refused.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded
