"""The evaluate command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import saywhy
from saywhy.cli import options
from saywhy.cli.terminal import notice, say, table

if TYPE_CHECKING:
    from saywhy.evaluation.exhibits import Table


def evaluate(
    reviews: options.Sources,
    items: options.Items = None,
    methods: Annotated[list[str] | None, Option("--method", help="NAME or NAME:key=value,...")] = None,
    protocol: Annotated[str | None, Option(help="per-user (the default), k-fold or time.")] = None,
    preset: Annotated[str | None, Option(help="A paper's experiments: chen-chen, shepitsen-tomuro.")] = None,
    out: Annotated[str | None, Option(metavar="RESULTS", help="A table of every figure.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="A page of tables and plots.")] = None,
    folds: Annotated[int | None, Option(help="For k-fold; 5 by default.")] = None,
    cutoff: Annotated[str | None, Option(help="For time: a date, or a share; 0.8 by default.")] = None,
    lengths: Annotated[list[int] | None, Option("-n", help="A list length; 5, 10 and 15 by default.")] = None,
    liked: Annotated[str | None, Option(help="stars (4 or more) or own-mean (above the user's).")] = None,
    no_contexts: Annotated[bool, Option("--no-contexts", help="Ask without the cases' contexts.")] = False,
    shuffle_text: Annotated[bool, Option("--shuffle-text", help="Also fit on shuffled texts.")] = False,
    min_sentences: Annotated[int | None, Option(help="Drop shorter reviews.")] = None,
    min_user_reviews: Annotated[int | None, Option(help="Drop users with fewer reviews.")] = None,
    min_item_reviews: Annotated[int | None, Option(help="Drop items with fewer reviews.")] = None,
    sample: Annotated[int | None, Option(metavar="USERS", help="Test only this many users.")] = None,
    seed: Annotated[int | None, Option(help="For the split and for ties.")] = None,
    domain: options.Domain = None,
    miner: options.Miner = None,
    lexicon: options.Lexicon = None,
    columns: options.Columns = None,
    scale: options.Scale = None,
    dates: options.Dates = None,
    query: options.Sql = None,
) -> None:
    """Compare methods on reviews that they have not seen."""
    from saywhy.data import write_table

    options.check_table(out, *reviews, items)
    if report:
        options.check_destination(report, *reviews, items)
    found = saywhy.evaluate(
        reviews,
        items,
        **options.given(methods=methods, preset=preset, protocol=protocol, folds=folds, cutoff=cutoff),
        **options.given(lengths=lengths, liked=liked, sample=sample, seed=seed, min_sentences=min_sentences),
        **options.given(min_user_reviews=min_user_reviews, min_item_reviews=min_item_reviews),
        **options.given(contexts=False if no_contexts else None, shuffle_text=shuffle_text or None),
        **options.given(domain=domain, miner=miner, lexicon=lexicon),
        **options.given(columns, scale=scale, dates=dates, query=query),
    )
    for line in found.notes():
        notice(line)
    if out != "-":
        for exhibit in found.tables():
            _print(exhibit)
    if report:
        found.report(report)
    if out:
        write_table(found.results, out)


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
