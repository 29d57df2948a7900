"""The show command."""

from typing import TYPE_CHECKING

from click import echo

import saywhy
from saywhy.cli.asking import print_point
from saywhy.cli.options import JSON, LANGUAGE, MODEL, command, one
from saywhy.cli.terminal import print_json, safe, say, sizes, table
from saywhy.errors import SaywhyError
from saywhy.plurals import counted

if TYPE_CHECKING:
    from saywhy.explain.item_profile import ItemProfile
    from saywhy.explain.profiles import ContextProfile, Summary, UserProfile

SHOWN_CONTEXTS = 6
SHOWN_VALUES = 5


@command(
    MODEL,
    one("--item", "ID", "What reviewers say of an item."),
    one("--user", "ID", "A user's preferences."),
    one("--context", "NAME", "What matters in a context; with --item, its pros and cons there."),
    LANGUAGE,
    JSON,
)
def show(
    model: str,
    item: str | None = None,
    user: str | None = None,
    context: str | None = None,
    language: str | None = None,
    json: bool = False,
) -> None:
    """Look inside a model. With no option, print its learned domain as TOML, to edit and pass to fit."""
    if user is not None and (item, context) != (None, None):
        raise SaywhyError("show takes --user alone, without --item or --context")
    loaded = saywhy.load(model)
    if item is not None:
        (print_json if json else _print_item)(loaded.item(item, context=context, language=language))
    elif user is not None:
        (print_json if json else _print_user)(loaded.user(user))
    elif context is not None:
        (print_json if json else _print_context)(loaded.context(context))
    elif json:
        print_json(loaded.summary())
    else:
        for line in [*_comments(loaded.summary()), "", *loaded.domain().splitlines()]:
            echo(safe(line))


def _comments(summary: "Summary") -> list[str]:
    low, high = summary.scale
    lines = [f"# {sizes(summary)}, rated {low:g} to {high:g}"]
    for field in summary.fields:
        values = ", ".join(field.values[:SHOWN_VALUES]) + ", ..." * (len(field.values) > SHOWN_VALUES)
        lines.append(
            f"# Filter on {field.name}: {values if field.low is None else f'{field.low:g} to {field.high:g}'}"
        )
    return lines


def _print_item(profile: "ItemProfile") -> None:
    say(profile.name, bold=True)
    facts = [counted(profile.reviews, "review"), *([f"{profile.rating:.1f} stars"] if profile.rating else [])]
    facts += [
        f"{key} {value:g}" if type(value) is float else f"{key} {value}"
        for key, value in profile.attributes.items()
    ]
    say(", ".join(facts))
    for against, points in enumerate([profile.pros, profile.cons]):
        for point in points:
            counts = f"{point.positive:,} for, {point.negative:,} against"
            print_point(f"{point.topic}: {counts}", bool(against), point.quotes[:1])
    if not profile.verdicts:
        return
    cells = {(verdict.aspect, verdict.context): verdict for verdict in profile.verdicts}
    sizes: dict[str | None, int] = {}
    for verdict in profile.verdicts:
        sizes[verdict.context] = sizes.get(verdict.context, 0) + verdict.positive + verdict.negative
    contexts = sorted(sizes, key=lambda context: -sizes[context])[: 1 + SHOWN_CONTEXTS]
    overall = [verdict for verdict in profile.verdicts if verdict.context is None]

    def share(aspect: str, context: str | None) -> str:
        cell = cells.get((aspect, context))
        return (
            f"{cell.positive / (cell.positive + cell.negative):.0%} of {cell.positive + cell.negative}"
            if cell
            else ""
        )

    say()
    rows = [
        [verdict.aspect, *(share(verdict.aspect, context) for context in contexts)] for verdict in overall
    ]
    table(["positive", *(context or "all" for context in contexts)], rows)


def _print_user(profile: "UserProfile") -> None:
    say(f"What one opinion of each aspect is worth to {profile.user}, in stars", bold=True)
    ranked = sorted(profile.preferences.items(), key=lambda pair: -pair[1])
    table(
        ["aspect", "this user", "typical"], [[a, f"{w:.2f}", f"{profile.typical[a]:.2f}"] for a, w in ranked]
    )
    say()
    rows = [
        [v.name, f"{v.rating:g}" if v.rating else "", str(v.date or ""), v.review] for v in profile.visits
    ]
    table(["reviewed", "stars", "date", "review"], rows)


def _print_context(profile: "ContextProfile") -> None:
    say(f"What matters for {profile.context}, from {profile.reviews:,} reviews", bold=True)
    ranked = sorted(
        profile.weights, key=lambda a: (-profile.weights[a], profile.usual[a] - profile.shares[a])
    )
    rows = [
        [a, f"{profile.weights[a]:.2f}", f"{profile.shares[a]:.1%}", f"{profile.usual[a]:.1%}"]
        for a in ranked
    ]
    table(["aspect", "weight", "of opinions", "in all contexts"], rows)
