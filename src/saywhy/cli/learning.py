"""Commands that read reviews: demo, fit and mine."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import BadParameter, Option

import saywhy
from saywhy.cli import options, serving
from saywhy.cli.asking import print_picks
from saywhy.cli.terminal import notice, say, sizes
from saywhy.errors import SaywhyError
from saywhy.plurals import counted


def demo(
    serve: Annotated[bool, Option("--serve", help="Serve the web page and the API for them.")] = False,
    port: serving.Port = 8000,
) -> None:
    """Fit invented hotel reviews, and compare a business trip with a family holiday."""
    from saywhy.demo import sample

    reviews, hotels = sample()
    say(f"Reading {len(reviews):,} invented reviews of {len(hotels)} invented hotels.")
    model = saywhy.fit(reviews, hotels)
    if serve:
        with TemporaryDirectory(prefix="saywhy-demo-") as folder:
            model.save(folder)
            serving.serve(Path(folder), port=port, workers=1)
        return
    for title, context in (("A business trip", "business"), ("A family holiday", "family")):
        say()
        say(f"{title} in Port Alder", bold=True, underline=True)
        say()
        picks = model.recommend(context=context, where="city=Port Alder", n=2)
        picks.notices.clear()
        print_picks(picks)
    say()
    say("With your own reviews:", bold=True)
    say("saywhy fit reviews.csv --items hotels.csv --out my.model", 4)
    say('saywhy recommend my.model --text "quiet, near the beach, with the kids"', 4)


def fit(
    reviews: options.Sources,
    out: Annotated[Path | None, Option(metavar="MODEL", help="The model folder to write.")] = None,
    items: options.Items = None,
    events: options.Events = None,
    expire_events: Annotated[
        float | None, Option(metavar="DAYS", help="Drop older events at each fit.")
    ] = None,
    domain: options.Domain = None,
    method: Annotated[str | None, Option(help="NAME or NAME:key=value,...")] = None,
    miner: options.Miner = None,
    lexicon: options.Lexicon = None,
    columns: options.Columns = None,
    scale: options.Scale = None,
    dates: options.Dates = None,
    query: options.Sql = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, to read the text.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Show how the first rows are read, and fit nothing.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Replace a model even with one under half its size.")
    ] = False,
) -> None:
    """Learn a model from reviews."""
    reading = options.given(columns, scale=scale, dates=dates, query=query)
    if check:
        _print_preview(reviews, items, reading)
        return
    if out is None:
        raise BadParameter("name the model folder to write, or pass --check", param_hint="--out")
    learning = options.given(domain=domain, method=method, miner=miner, lexicon=lexicon, cluster=cluster)
    learning |= options.given(events=events, expire_events=expire_events)
    summary = saywhy.fit(reviews, items, out=out, force=force, **learning, **reading).summary()
    notice(f"Saved {out}: {sizes(summary)}.")


def _print_preview(reviews: list[str], items: str | None, reading: dict[str, Any]) -> None:
    from saywhy.data.preview import preview

    found = preview(reviews, items, **reading)
    for source, columns in found.columns.items():
        say(source, bold=True)
        width = min(max(len(column.name) for column in columns), 36)
        for name, role, examples in columns:
            say(f"{name:{width}}  {role or '-':10}  {' | '.join(examples) or '(empty)'}", 2)
        say()
    for line in found.report:
        say(line)
    if found.error:
        raise found.error
    say("Nothing was fitted. A check reads only the first rows, of up to three files.")


def mine(
    reviews: options.Sources,
    out: Annotated[str, Option(metavar="OPINIONS", help="The table to write, or - for CSV on stdout.")],
    model: Annotated[Path | None, Option(help="Read as this model does, and learn nothing.")] = None,
    domain: options.Domain = None,
    miner: options.Miner = None,
    lexicon: options.Lexicon = None,
    columns: options.Columns = None,
    query: options.Sql = None,
) -> None:
    """Write out the opinions in reviews, a row each."""
    from saywhy.data import write_table

    learning = options.given(domain=domain, miner=miner, lexicon=lexicon)
    if model and learning:
        raise SaywhyError(f"--{min(learning)} cannot go with --model, which has made that choice")
    options.check_table(out, *reviews)
    mine = saywhy.load(model).mine if model else saywhy.mine
    opinions = mine(
        [source if "://" in source else Path(source) for source in reviews],
        **learning,
        **options.given(columns, query=query),
    )
    write_table(opinions, out)
    notice(f"Wrote {counted(len(opinions), 'opinion')}.")
