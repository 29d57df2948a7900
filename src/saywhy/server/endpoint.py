"""How a request reaches its function: check the token, read the input, run it, encode.

FastAPI routes requests and documents each function from its signature. Its general handler is replaced, since
it parses a body before any check of the token, on the event loop, and costs much of what a query does.
"""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, get_type_hints
from urllib.parse import parse_qs

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, TypeAdapter
from starlette.exceptions import HTTPException

from saywhy import limits

CHANGES = "Changes"  # The tag of the endpoints that write
POSTED = ("/reviews", "/events")  # The changes that the second token may make
SMALL_BODY_BYTES = 10_000  # Parsed on the event loop
# OpenAPI's way to say that a read needs no token, unless it names a user
OPEN: dict[str, Any] = {"security": [{}]}

# Apart, so that no read waits behind writes, which can wait for a whole refit.
READS = ThreadPoolExecutor(8, "reads")
WRITES = ThreadPoolExecutor(32, "writes")


class Endpoint(APIRoute):
    """A function that takes one Pydantic model or nothing: a GET's parameters, or a POST's JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        form = next((hint for name, hint in get_type_hints(self.endpoint).items() if name != "return"), None)
        encode, writes = TypeAdapter(self.response_model).dump_json, CHANGES in self.tags

        def answer(*given: BaseModel) -> Response:
            result = self.endpoint(*given)
            if isinstance(result, Response):
                return result
            return Response(encode(result), media_type="application/json")

        async def in_thread(work: Callable[..., Any], *arguments: Any) -> Any:
            return await asyncio.get_running_loop().run_in_executor(
                WRITES if writes else READS, work, *arguments
            )

        async def handle(request: Request) -> Response:
            state, authorization = request.app.state, request.headers.get("authorization", "")
            if writes:
                state.access.check_writer(authorization, self.path in POSTED)
            if form is None:
                return await in_thread(answer)
            if request.method == "POST":
                body = await _body(request)
                parse = partial(form.model_validate_json, body, strict=True)
            else:
                body, parse = bytearray(), partial(form.model_validate, _parameters(request))
            small = len(body) <= SMALL_BODY_BYTES
            given = parse() if small else await in_thread(parse)
            if writes:
                return await in_thread(answer, given)
            if given.names_user:
                state.access.check_user_named(authorization)
            # A plain query is over sooner than a thread could take it, unless it must wait for a write.
            if small and given.quick and state.model.settled:
                return answer(given)
            return await in_thread(answer, given)

        return handle


def _parameters(request: Request) -> dict[str, str | list[str]]:
    """The query string's values, less the blank ones. A repeated name gives a list."""
    parameters = parse_qs(request.scope["query_string"].decode(errors="replace"))
    return {name: values if len(values) > 1 else values[0] for name, values in parameters.items()}


async def _body(request: Request) -> bytearray:
    """Read a JSON body up to the limit. Starlette's own limit refuses in plain text, and names no size."""
    # Another site's page cannot send this type without a CORS preflight, which we never allow.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "send JSON, with the header 'Content-Type: application/json'")
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body))
    return body


def _check_size(size: int) -> None:
    if size > limits.HTTP_BODY_BYTES:
        raise HTTPException(413, f"the body is over the limit of {limits.HTTP_BODY_BYTES:,} bytes")
