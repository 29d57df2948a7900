"""Commands that answer other programs: serve and mcp."""

import os
from importlib.util import find_spec
from typing import Annotated

from typer import Option

import saywhy
from saywhy.cli import options
from saywhy.errors import SaywhyError

Port = Annotated[int, Option(min=0, max=65535, help="The port to serve on; 0 for any that is free.")]


def serve(
    model: options.ModelPath,
    host: Annotated[str, Option(help="Any address but this machine's own needs a token.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int | None, Option(help="Processes; by default one a core, up to 4.")] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name to answer to, besides localhost.")
    ] = None,
    log_requests: Annotated[
        bool, Option("--log-requests", help="Log each request's route, status and time.")
    ] = False,
) -> None:
    """Serve a web page and an HTTP API. Writing needs the secret in the variable SAYWHY_TOKEN."""
    from saywhy import server

    access = server.Access(os.environ.get("SAYWHY_TOKEN", "").strip(), tuple(allow_host or ()))
    server.serve(model, host, port, workers, access, log_requests)


def mcp(
    model: options.ModelPath,
    allow_users: Annotated[
        bool, Option("--allow-users", help="Let a query name any user, and so draw on their history.")
    ] = False,
) -> None:
    """Give an assistant read-only tools, by the Model Context Protocol on standard input and output."""
    if not find_spec("mcp"):
        raise SaywhyError("this needs the MCP SDK; install saywhy with its `mcp` extra")
    from saywhy.server.mcp import serve

    serve(saywhy.load(model), allow_users)
