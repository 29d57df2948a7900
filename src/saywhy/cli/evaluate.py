"""The evaluate and split commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import saywhy
from saywhy.cli import options
from saywhy.cli.terminal import notice, say, table
from saywhy.errors import SaywhyError

if TYPE_CHECKING:
    from saywhy.evaluation.exhibits import Table

Protocol = Annotated[str | None, Option(help="per-user (the default), k-fold or time.")]
Preset = Annotated[str | None, Option(help="A paper's experiments: chen-chen, shepitsen-tomuro.")]
Folds = Annotated[int | None, Option(help="For k-fold; 5 by default.")]
Cutoff = Annotated[str | None, Option(help="For time: a date, or a share; 0.8 by default.")]
Liked = Annotated[str | None, Option(help="stars (4 or more) or own-mean (above the user's).")]
NoContexts = Annotated[bool, Option("--no-contexts", help="Ask without the cases' contexts.")]
MinSentences = Annotated[int | None, Option(help="Drop shorter reviews.")]
MinUserReviews = Annotated[int | None, Option(help="Drop users with fewer reviews.")]
MinItemReviews = Annotated[int | None, Option(help="Drop items with fewer reviews.")]
Sample = Annotated[int | None, Option(metavar="USERS", help="Test only this many users.")]
Seed = Annotated[int | None, Option(help="For the split and for ties.")]


def evaluate(
    reviews: options.Sources,
    items: options.Items = None,
    methods: Annotated[list[str] | None, Option("--method", help="NAME or NAME:key=value,...")] = None,
    lists: Annotated[list[str] | None, Option(metavar="NAME=FILE", help="Another tool's lists.")] = None,
    out: Annotated[str | None, Option(metavar="RESULTS", help="A table of every figure.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="A page of tables and plots.")] = None,
    lengths: Annotated[list[int] | None, Option("-n", help="A list length; 5, 10 and 15 by default.")] = None,
    shuffle_text: Annotated[bool, Option("--shuffle-text", help="Also fit on shuffled texts.")] = False,
    protocol: Protocol = None,
    preset: Preset = None,
    folds: Folds = None,
    cutoff: Cutoff = None,
    liked: Liked = None,
    no_contexts: NoContexts = False,
    min_sentences: MinSentences = None,
    min_user_reviews: MinUserReviews = None,
    min_item_reviews: MinItemReviews = None,
    sample: Sample = None,
    seed: Seed = None,
    domain: options.Domain = None,
    miner: options.Miner = None,
    lexicon: options.Lexicon = None,
    columns: options.Columns = None,
    scale: options.Scale = None,
    dates: options.Dates = None,
    query: options.Sql = None,
) -> None:
    """Compare methods on reviews that they have not seen."""
    settings = _settings(locals(), "lists", "out", "report")
    from saywhy.data import write_table

    named = dict(entry.partition("=")[::2] for entry in lists or ())
    if len(named) < len(lists or ()) or not all([*named, *named.values()]):
        raise SaywhyError("write --lists as NAME=FILE, with a different name each time")
    options.check_table(out, *reviews, items, *named.values())
    if report:
        options.check_destination(report, *reviews, items, *named.values())
    found = saywhy.evaluate(**settings, lists=named)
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


def split(
    reviews: options.Sources,
    out: Annotated[Path, Option(metavar="FOLDER", help="A new folder for the files.")],
    items: options.Items = None,
    protocol: Protocol = None,
    preset: Preset = None,
    folds: Folds = None,
    cutoff: Cutoff = None,
    liked: Liked = None,
    no_contexts: NoContexts = False,
    min_sentences: MinSentences = None,
    min_user_reviews: MinUserReviews = None,
    min_item_reviews: MinItemReviews = None,
    sample: Sample = None,
    seed: Seed = None,
    domain: options.Domain = None,
    miner: options.Miner = None,
    lexicon: options.Lexicon = None,
    columns: options.Columns = None,
    scale: options.Scale = None,
    dates: options.Dates = None,
    query: options.Sql = None,
) -> None:
    """Write the training reviews and queries of an evaluation, for another tool to answer."""
    for folder in saywhy.split(**_settings(locals())):
        notice(f"Wrote train.parquet, items.parquet and queries.parquet in {folder}.")
    notice("Score lists of `query`, `rank` and `item` with `saywhy evaluate --lists NAME=FILE`.")


def _settings(arguments: dict[str, Any], *own: str) -> dict[str, Any]:
    """A command's arguments, less its own, as the library's keywords."""
    settings = options.given(**{name: value for name, value in arguments.items() if name not in own})
    if settings.pop("no_contexts"):
        settings["contexts"] = False
    return settings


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
