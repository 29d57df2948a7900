"""The application: endpoints, their OpenAPI description, and the page."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response, Security
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

import saywhy
from saywhy.server.access import Access
from saywhy.server.endpoint import Endpoint
from saywhy.server.metrics import Metrics, add_monitoring
from saywhy.server.middleware import Guard
from saywhy.server.outputs import Problem
from saywhy.server.reading import add_reading
from saywhy.server.writing import add_writing

PAGE = Path(__file__).with_name("page")
TOKEN_RULES = (
    "Changes need the token from `SAYWHY_TOKEN`, sent as `Authorization: Bearer`. Once it is set, so does "
    'any request that names a user. A refusal is `{"detail": "the cause"}`.'
)
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is refused."},
    503: {"model": Problem, "description": "The model's folder cannot be read or written."},
}


def create_app(folder: str | os.PathLike[str], access: Access | None = None) -> FastAPI:
    """An ASGI application that serves a model folder and follows its changes."""
    model, access = saywhy.load(folder), access or Access()
    app = FastAPI(
        title="saywhy",
        summary=saywhy.__doc__,
        description=TOKEN_RULES,
        version=version("saywhy"),
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        responses=PROBLEMS,
        dependencies=[Security(HTTPBearer(scheme_name="token"))],  # For the docs; `Endpoint` enforces it.
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # Its records would hold users' ids.
    )
    app.state.model, app.state.access, metrics = model, access, Metrics(model)
    app.router.route_class = Endpoint
    add_reading(app, model)
    add_writing(app, model, Path(folder).absolute())
    add_monitoring(app, model, metrics)
    _add_page(app, "/", "index.html")
    _add_page(app, "/docs", "docs.html")
    app.mount("/page", StaticFiles(directory=PAGE))
    app.mount("/docs", StaticFiles(packages=[("fastapi_offline", "static")]))  # Swagger UI
    app.add_middleware(Guard, access, metrics)
    return app


def _add_page(app: FastAPI, path: str, name: str) -> None:
    async def page(request: Request) -> Response:
        return FileResponse(PAGE / name)

    app.add_route(path, page, include_in_schema=False)
