"""Commands that read reviews: demo, fit and mine."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from click import UsageError

import saywhy
from saywhy.cli import options, serving
from saywhy.cli.asking import print_picks
from saywhy.cli.options import command, flag, one
from saywhy.cli.terminal import notice, say, sizes
from saywhy.errors import SaywhyError
from saywhy.plurals import counted


@command(flag("--serve", "Serve the web page and the API for them."), serving.PORT)
def demo(serve: bool = False, **listening: Any) -> None:
    """Fit invented hotel reviews, and compare a business trip with a family holiday."""
    from saywhy.demo import sample

    reviews, hotels = sample()
    say(f"Reading {len(reviews):,} invented reviews of {len(hotels)} invented hotels.")
    model = saywhy.fit(reviews, hotels)
    if serve:
        with TemporaryDirectory(prefix="saywhy-demo-") as folder:
            model.save(folder)
            serving.run_server(folder, workers=1, **listening)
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


@command(
    options.REVIEWS,
    one("--out", "MODEL", "The model folder to write."),
    options.ITEMS,
    options.EVENTS,
    one("--expire-events", "DAYS", "Drop older events at each fit.", type=float),
    one("--method", "METHOD", "NAME or NAME:key=value,..."),
    *options.MINING,
    *options.READING,
    one("--cluster", "ADDRESS", "A Dask scheduler, whose workers share the fit."),
    flag("--check", "Show how the first rows are read, and fit nothing."),
    flag("--force", "Replace a model even with one under half its size."),
)
def fit(
    reviews: tuple[str, ...],
    items: str | None = None,
    out: str | None = None,
    check: bool = False,
    **settings: Any,
) -> None:
    """Learn a model from reviews."""
    if check:
        _print_preview(reviews, items, options.among(settings, options.READING))
        return
    if out is None:
        raise UsageError("Name the model folder to write with --out, or pass --check.")
    summary = saywhy.fit(reviews, items, out=out, **settings).summary()
    notice(f"Saved {out}: {sizes(summary)}.")


def _print_preview(reviews: tuple[str, ...], items: str | None, reading: dict[str, Any]) -> None:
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


@command(
    options.REVIEWS,
    one("--out", "OPINIONS", "The table to write, or - for CSV on stdout.", required=True),
    one("--model", "MODEL", "Read as this model does, and learn nothing."),
    *options.MINING,
    *options.READING_TEXTS,
)
def mine(reviews: tuple[str, ...], out: str, model: str | None = None, **settings: Any) -> None:
    """Write out the opinions in reviews, a row each."""
    from saywhy.data import write_table

    if model and (learning := options.among(settings, options.MINING)):
        raise SaywhyError(f"--{min(learning)} cannot go with --model, which has made that choice")
    options.check_table(out, *reviews)
    mine = saywhy.load(model).mine if model else saywhy.mine
    opinions = mine([source if "://" in source else Path(source) for source in reviews], **settings)
    write_table(opinions, out)
    notice(f"Wrote {counted(len(opinions), 'opinion')}.")
