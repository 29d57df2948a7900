"""Commands that ask a model: recommend, similar and ask."""

from typing import TYPE_CHECKING, Any

from click import Argument

import saywhy
from saywhy.cli.options import JSON, LANGUAGE, MODEL, check_table, command, flag, one, several
from saywhy.cli.terminal import notice, print_json, say
from saywhy.errors import SaywhyError

if TYPE_CHECKING:
    from saywhy.explain.results import Picks
    from saywhy.index.passages import Quote

ITEM = Argument(["item"], help="An item's id.")
CONTROLS = [
    one("-n", "N", "How many items; 10 by default.", type=int),
    several("--where", "CONDITION", "Such as city=Berlin or price<=150."),
    one("--offset", "N", "Entries to skip, for a later page.", type=int),
    one("--near", "LAT,LON|ITEM", "The place to measure distances from."),
    one("--within", "KM", "The greatest distance from --near.", type=float),
    several("--at-most", "FIELD=N", "Entries for each value, as in brand=2."),
    several("--boost", "CONDITION:STRENGTH", "Promote items, as in brand=Acme:1."),
    LANGUAGE,
]


@command(
    MODEL,
    one("--user", "ID", "Whose reviews to go by."),
    several("--context", "A,B", "Such as family or business."),
    one("--text", "WORDS", "A request in words."),
    several("--ignore", "PART", "A part of the request to leave out."),
    several("--care", "TOPIC", "A priority, such as wifi or cleanliness."),
    several("--liked", "ITEM", "An item that the visitor liked."),
    several("--disliked", "ITEM", "An item that they disliked."),
    one("--reviews", "FILE", "The visitor's own reviews."),
    several("--exclude", "ITEM", "An item to leave out."),
    flag("--include-seen", "Allow items already reviewed."),
    one("--diversity", "0..1", "Trade relevance for variety.", type=float),
    *CONTROLS,
    flag("--explain", "Show every part of each score."),
    JSON,
    one("--batch", "QUERIES", "A table of queries."),
    one("--out", "LISTS", "Where the batch's lists go."),
    flag("--reasons", "Give the batch's lists summaries and reasons."),
)
def recommend(
    model: str,
    json: bool = False,
    batch: str | None = None,
    out: str | None = None,
    reasons: bool = False,
    **query: Any,
) -> None:
    """Rank items, and say why."""
    if batch is None:
        if out is not None or reasons:
            raise SaywhyError("--out and --reasons go with --batch")
        print_picks(saywhy.load(model).recommend(**query), json)
        return
    if query.keys() - {"n"} or json:
        raise SaywhyError(
            "--batch takes its queries from the table, and goes only with -n, --reasons and --out"
        )
    from saywhy.data import write_table

    check_table(out, batch)
    write_table(saywhy.load(model).iter_batch(batch, reasons=reasons, **query), out or "-")


@command(MODEL, ITEM, *CONTROLS, JSON)
def similar(model: str, json: bool = False, **query: Any) -> None:
    """List the items that reviewers describe most like this one."""
    print_picks(saywhy.load(model).similar(**query), json)


@command(MODEL, ITEM, Argument(["question"], help='Such as "is it quiet at night?"'), LANGUAGE, JSON)
def ask(model: str, json: bool = False, **question: Any) -> None:
    """Say what an item's reviewers answer to a question."""
    answer = saywhy.load(model).ask(**question)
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
