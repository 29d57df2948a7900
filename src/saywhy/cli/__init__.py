"""The `saywhy` command. Each command imports what it needs when it runs, so that start-up stays quick."""

import logging
import sys
from typing import Annotated

import typer

from saywhy.cli import asking, changing, evaluate, learning, options, serving, showing
from saywhy.cli.terminal import Notices, notice
from saywhy.errors import SaywhyError
from saywhy.progress import log

app = typer.Typer(
    help="Recommendations from reviews, each with its reasons in reviewers' own words.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS = (
    learning.demo,
    learning.fit,
    asking.recommend,
    asking.similar,
    asking.ask,
    showing.show,
    learning.mine,
    evaluate.evaluate,
    evaluate.split,
    changing.update,
    changing.forget,
    changing.withhold,
    changing.rollback,
    changing.upgrade,
    serving.serve,
    serving.mcp,
)
for command in COMMANDS:
    app.command(cls=options.Command)(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"saywhy {version('saywhy')}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    log.handlers = [Notices()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="saywhy")
    except (SaywhyError, OSError) as error:
        notice(f"saywhy: {error}")
        sys.exit(1)
