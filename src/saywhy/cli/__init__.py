"""The `saywhy` command. Each command imports what it needs when it runs, so that start-up stays quick."""

import logging
import sys

import click

from saywhy.cli import asking, changing, evaluate, learning, serving, showing
from saywhy.cli.terminal import Notices, notice
from saywhy.errors import SaywhyError
from saywhy.progress import log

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


class InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.command(
    cls=InOrder,
    commands=COMMANDS,
    context_settings={"max_content_width": 110, "help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="saywhy", message="saywhy %(version)s")
def app() -> None:
    """Recommendations from reviews, each with its reasons in reviewers' own words."""


def main(arguments: list[str] | None = None) -> None:
    log.handlers = [Notices()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="saywhy")
    except (SaywhyError, OSError) as error:
        notice(f"saywhy: {error}")
        sys.exit(1)
