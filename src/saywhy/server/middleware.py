"""Middleware for every request: the Host check, security headers, error responses and metrics."""

import logging
import time
from dataclasses import dataclass
from http import HTTPMethod

from polars.exceptions import PanicException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from saywhy.server.access import Access
from saywhy.server.errors import problem
from saywhy.server.metrics import Metrics

log = logging.getLogger("saywhy.requests")

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
)
STRICT = f"{POLICY}img-src 'self'; require-trusted-types-for 'script'".encode()
# Swagger UI has icons in its style sheet, and sets the API's own descriptions as HTML.
FOR_DOCS = f"{POLICY}img-src 'self' data:".encode()
HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),  # An erased quote must not live on in a cache.
]


@dataclass
class Guard:
    app: ASGIApp
    access: Access
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        start, status = time.perf_counter(), 0

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                policy = (
                    FOR_DOCS if scope["path"].removeprefix(scope.get("root_path", "")) == "/docs" else STRICT
                )
                message["headers"] = [*message["headers"], (b"content-security-policy", policy), *HEADERS]
            await send(message)

        try:
            self.access.check_host(Headers(scope=scope).get("host", ""))
            await self.app(scope, receive, send_guarded)
        except (Exception, PanicException) as error:
            response = problem(error)
            if not status:
                await response(scope, receive, send_guarded)

        # Only what the server itself names is recorded: an address can hold a user's id or words.
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route, seconds = getattr(scope.get("route"), "path", "other"), time.perf_counter() - start
        self.metrics.record(method, route, status, seconds)
        log.info("%s %s %d %.1f ms", method, route, status, seconds * 1e3)
