"""Commands that ask a model: recommend, similar and ask."""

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
    ignore: Annotated[Several, Option(metavar="PART", help="A part of the request to leave out.")] = None,
    where: options.Where = None,
    care: Annotated[Several, Option(metavar="TOPIC", help="A priority, such as wifi or cleanliness.")] = None,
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
    language: options.Language = None,
    explain: Annotated[bool, Option("--explain", help="Show every part of each score.")] = False,
    json: options.Json = False,
    batch: Annotated[str | None, Option(metavar="QUERIES", help="A table of queries.")] = None,
    out: Annotated[str | None, Option(metavar="LISTS", help="Where the batch's lists go.")] = None,
    reasons: Annotated[
        bool, Option("--reasons", help="Give the batch's lists summaries and reasons.")
    ] = False,
) -> None:
    """Rank items, and say why."""
    query = options.given(user=user, context=context, text=text, where=where, care=care, diversity=diversity)
    query |= options.given(liked=liked, disliked=disliked, reviews=reviews, ignore=ignore, language=language)
    query |= options.given(exclude=exclude, include_seen=include_seen or None, explain=explain or None)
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
    language: options.Language = None,
    json: options.Json = False,
) -> None:
    """List the items that reviewers describe most like this one."""
    controls = options.given(offset=offset, near=near, within=within, at_most=at_most, boost=boost)
    print_picks(saywhy.load(model).similar(item, where, n, language=language, **controls), json)


def ask(
    model: options.ModelPath,
    item: Annotated[str, Argument(help="An item's id.")],
    question: Annotated[str, Argument(help='Such as "is it quiet at night?"')],
    json: options.Json = False,
) -> None:
    """Say what an item's reviewers answer to a question."""
    answer = saywhy.load(model).ask(item, question)
    if json:
        print_json(answer)
        return
    say(answer.text, bold=True)
    for side in "for", "against":
        if quotes := [quote for quote in answer.quotes if quote.side == side]:
            print_point(side.capitalize(), side == "against", [*quotes])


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
        say(f"{rank}. {label}  {', '.join(pick.facts)}", bold=True)
        say(pick.summary, 3)
        for reason in pick.reasons:
            if reason.kind != "other" and pick.summary != f"{reason.text}.":
                print_point(reason.text, reason.kind == "drawback", reason.quotes)
        for wish in pick.unanswered:
            say(f"? {wish[:1].upper()}{wish[1:]}: no review says so", 3)
        if pick.parts:
            say(f"Score {pick.score:+.2f}", 3, bold=True)
            for part in pick.parts:
                say(f"{part.weight:+.2f}  {part.text}", 5)


def print_point(text: str, against: bool, quotes: "list[Quote]") -> None:
    say(f"{'-' if against else '+'} {text}", 3, fg="yellow" if against else None)
    for quote in quotes:
        print_quote(quote, 7)


def print_quote(quote: "Quote", indent: int) -> None:
    say(f'"{quote.text}"' + (f" ({quote.date:%b %Y})" if quote.date else ""), indent, fg="cyan")
