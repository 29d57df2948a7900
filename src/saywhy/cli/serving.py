"""Commands that answer other programs: serve and mcp."""

import os
import re
from importlib.util import find_spec
from typing import Annotated

from typer import Option

import saywhy
from saywhy.cli import options
from saywhy.errors import SaywhyError

SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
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
    refit_every: Annotated[
        str | None,
        Option(metavar="DURATION", help="Refit this often if there are changes, such as 30m or 6h."),
    ] = None,
) -> None:
    """Serve a web page and an HTTP API. Writing needs the secret in the variable SAYWHY_TOKEN."""
    from saywhy import server

    token, post_token = (os.environ.get(name, "").strip() for name in ("SAYWHY_TOKEN", "SAYWHY_POST_TOKEN"))
    access = server.Access(token, tuple(allow_host or ()), post_token)
    server.serve(
        model,
        host,
        port,
        workers,
        access,
        log_requests,
        None if refit_every is None else _seconds(refit_every),
    )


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


def _seconds(duration: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd])", duration.strip())
    if not found or not float(found[1]):
        raise SaywhyError(f"write --refit-every as a number with s, m, h or d, such as 6h, not {duration!r}")
    return float(found[1]) * SECONDS[found[2]]
