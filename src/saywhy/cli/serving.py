"""Commands that answer other programs: serve and mcp."""

import os
import re
from importlib.util import find_spec
from typing import Any

from click import IntRange

import saywhy
from saywhy.cli.options import MODEL, command, flag, one, several
from saywhy.errors import SaywhyError

SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
PORT = one(
    "--port",
    "N",
    "The port to serve on: 8000 by default, and 0 for any that is free.",
    type=IntRange(0, 65535),
)


@command(
    MODEL,
    one("--host", "ADDRESS", "127.0.0.1 by default. Any that other machines can reach needs a token."),
    PORT,
    one("--workers", "N", "Processes; by default one a core, up to 4.", type=int),
    several("--allow-host hosts", "NAME", "A name to answer to, besides localhost."),
    flag("--log-requests", "Log each request's route, status and time."),
    one("--refit-every", "DURATION", "Refit this often if there are changes, such as 30m or 6h."),
)
def serve(model: str, **settings: Any) -> None:
    """Serve a web page and an HTTP API. Writing needs the secret in the variable SAYWHY_TOKEN."""
    run_server(model, **settings)


def run_server(
    model: str, hosts: tuple[str, ...] = (), refit_every: str | None = None, **settings: Any
) -> None:
    from saywhy import server

    token, post_token = (os.environ.get(name, "").strip() for name in ("SAYWHY_TOKEN", "SAYWHY_POST_TOKEN"))
    seconds = None if refit_every is None else _seconds(refit_every)
    server.serve(model, access=server.Access(token, hosts, post_token), refit_seconds=seconds, **settings)


@command(MODEL, flag("--allow-users", "Let a query name any user, and so draw on their history."))
def mcp(model: str, allow_users: bool = False) -> None:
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
