"""The evaluate and split commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import saywhy
from saywhy.cli import options
from saywhy.cli.options import command, flag, one, several
from saywhy.cli.terminal import notice, say, table
from saywhy.errors import SaywhyError

if TYPE_CHECKING:
    from saywhy.evaluation.exhibits import Table

SPLITTING = [
    one("--protocol", "NAME", "per-user (the default), k-fold or time."),
    one("--preset", "NAME", "A paper's experiments: chen-chen, shepitsen-tomuro."),
    one("--folds", "N", "For k-fold; 5 by default.", type=int),
    one("--cutoff", "WHEN", "For time: a date, or a share; 0.8 by default."),
    one("--liked", "RULE", "stars (4 or more) or own-mean (above the user's)."),
    flag("--no-contexts contexts", "Ask without the cases' contexts.", value=False),
    one("--min-sentences", "N", "Drop shorter reviews.", type=int),
    one("--min-user-reviews", "N", "Drop users with fewer reviews.", type=int),
    one("--min-item-reviews", "N", "Drop items with fewer reviews.", type=int),
    one("--sample", "USERS", "Test only this many users.", type=int),
    one("--seed", "N", "For the split and for ties.", type=int),
    *options.MINING,
    *options.READING,
]


@command(
    options.REVIEWS,
    options.ITEMS,
    several("--method methods", "METHOD", "NAME or NAME:key=value,..."),
    several("--lists", "NAME=FILE", "Another tool's lists."),
    one("--out", "RESULTS", "A table of every figure."),
    one("--report", "FILE.html", "A page of tables and plots.", type=Path),
    several("-n lengths", "N", "A list length; 5, 10 and 15 by default.", type=int),
    flag("--shuffle-text", "Also fit on shuffled texts."),
    *SPLITTING,
)
def evaluate(
    reviews: tuple[str, ...],
    items: str | None = None,
    lists: tuple[str, ...] = (),
    out: str | None = None,
    report: Path | None = None,
    **settings: Any,
) -> None:
    """Compare methods on reviews that they have not seen."""
    from saywhy.data import write_table

    named = dict(entry.partition("=")[::2] for entry in lists)
    if len(named) < len(lists) or not all([*named, *named.values()]):
        raise SaywhyError("write --lists as NAME=FILE, with a different name each time")
    options.check_table(out, *reviews, items, *named.values())
    if report:
        options.check_destination(report, *reviews, items, *named.values())
    found = saywhy.evaluate(reviews, items, lists=named, **settings)
    for line in found.notes():
        notice(line)
    if out != "-":
        say(found.verdict(), bold=True)
        for exhibit in found.tables():
            _print(exhibit)
    if report:
        found.report(report)
    if out:
        write_table(found.results, out)


@command(
    options.REVIEWS,
    one("--out", "FOLDER", "A new folder for the files.", required=True),
    options.ITEMS,
    *SPLITTING,
)
def split(**settings: Any) -> None:
    """Write the training reviews and queries of an evaluation, for another tool to answer."""
    for folder in saywhy.split(**settings):
        notice(f"Wrote train.parquet, items.parquet and queries.parquet in {folder}.")
    notice("Score lists of `query`, `rank` and `item` with `saywhy evaluate --lists NAME=FILE`.")


def _print(exhibit: "Table") -> None:
    say()
    say(exhibit.title, bold=True, underline=True)
    if exhibit.numeric:
        table(exhibit.header, exhibit.rows)
    else:
        for label, *cells in exhibit.rows:
            say(f"{label}: {'; '.join(cells)}")
    for line in exhibit.note.splitlines():
        say(line, dim=True)
