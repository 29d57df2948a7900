"""Commands that give lists: recommend and similar."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import saywhy
from saywhy.cli import options
from saywhy.cli.terminal import notice, print_json, say
from saywhy.errors import SaywhyError

if TYPE_CHECKING:
    from saywhy.explain.results import Picks
    from saywhy.index.passages import Quote

Several = list[str] | None


def recommend(
    model: options.ModelPath,
    user: Annotated[str | None, Option(help="Whose reviews to go by.")] = None,
    context: Annotated[Several, Option(metavar="A,B", help="Such as family or business.")] = None,
    text: Annotated[str | None, Option(metavar="WORDS", help="A request in words.")] = None,
    where: options.Where = None,
    care: Annotated[Several, Option(metavar="ASPECT", help="A priority, such as cleanliness.")] = None,
    liked: Annotated[Several, Option(metavar="ITEM", help="An item that the visitor liked.")] = None,
    disliked: Annotated[Several, Option(metavar="ITEM", help="An item that they disliked.")] = None,
    reviews: Annotated[str | None, Option(metavar="FILE", help="The visitor's own reviews.")] = None,
    exclude: Annotated[Several, Option(metavar="ITEM", help="An item to leave out.")] = None,
    include_seen: Annotated[bool, Option("--include-seen", help="Allow items already reviewed.")] = False,
    diversity: Annotated[float | None, Option(metavar="0..1", help="Trade relevance for variety.")] = None,
    offset: options.Offset = None,
    near: options.Near = None,
    within: options.Within = None,
    at_most: options.AtMost = None,
    boost: options.Boost = None,
    n: options.Length = 10,
    json: options.Json = False,
    batch: Annotated[str | None, Option(metavar="QUERIES", help="A table of queries.")] = None,
    out: Annotated[str | None, Option(metavar="LISTS", help="Where the batch's lists go.")] = None,
    reasons: Annotated[
        bool, Option("--reasons", help="Give the batch's lists summaries and reasons.")
    ] = False,
) -> None:
    """Rank items, and say why."""
    query = options.given(user=user, context=context, text=text, where=where, care=care, diversity=diversity)
    query |= options.given(liked=liked, disliked=disliked, reviews=reviews)
    query |= options.given(exclude=exclude, include_seen=include_seen or None)
    query |= options.given(offset=offset, near=near, within=within, at_most=at_most, boost=boost)
    if batch is None:
        if out is not None or reasons:
            raise SaywhyError("--out and --reasons go with --batch")
        print_picks(saywhy.load(model).recommend(n=n, **query), json)
        return
    if query or json:
        raise SaywhyError(
            "--batch takes its queries from the table, and goes only with -n, --reasons and --out"
        )
    from saywhy.data import write_table

    options.check_table(out, batch)
    write_table(saywhy.load(model).iter_batch(batch, n, reasons=reasons), out or "-")


def similar(
    model: options.ModelPath,
    item: Annotated[str, Argument(help="An item's id.")],
    where: options.Where = None,
    offset: options.Offset = None,
    near: options.Near = None,
    within: options.Within = None,
    at_most: options.AtMost = None,
    boost: options.Boost = None,
    n: options.Length = 10,
    json: options.Json = False,
) -> None:
    """List the items that reviewers describe most like this one."""
    controls = options.given(offset=offset, near=near, within=within, at_most=at_most, boost=boost)
    print_picks(saywhy.load(model).similar(item, where, n, **controls), json)


def print_picks(picks: "Picks", json: bool = False) -> None:
    if json:
        print_json(picks.document)
        return
    for line in picks.notices:
        notice(line)
    for rank, pick in enumerate(picks, picks.offset + 1):
        if pick is not picks[0]:
            say()
        label = pick.name if pick.name == pick.item else f"{pick.name} [{pick.item}]"
        say(f"{rank}. {label}  {', '.join(pick.facts)}  score {pick.score:.2f}", bold=True)
        for reason in pick.reasons:
            drawback = reason.kind == "drawback"
            weight = f"{reason.weight:+.2f}" if reason.weight else ""
            say(f"{weight:>7}  {'but ' * drawback}{reason.text}", 1, fg="yellow" if drawback else None)
            for quote in reason.quotes:
                print_quote(quote, 12)


def print_quote(quote: "Quote", indent: int) -> None:
    say(f'"{quote.text}"' + (f" ({quote.date})" if quote.date else ""), indent, fg="cyan")
