"""Commands that change a model: update, forget, withhold, rollback and upgrade."""

from typing import Any

from click import Argument

import saywhy
from saywhy.cli.options import EVENTS, ITEMS, MODEL, READING, command, one, several
from saywhy.cli.terminal import notice, sizes
from saywhy.errors import SaywhyError
from saywhy.plurals import counted


@command(MODEL, Argument(["reviews"], nargs=-1, help="New reviews."), ITEMS, EVENTS, *READING)
def update(
    model: str, reviews: tuple[str, ...] = (), items: str = "", events: str = "", **reading: Any
) -> None:
    """Add, edit or take down reviews, add events or change items, at once. With none, fit again."""
    if not reviews and reading.keys() - ({"dates"} if events else set()):
        raise SaywhyError(
            "--column, --query, --scale and --dates say how to read new reviews; name their file"
        )
    loaded = saywhy.load(model)
    if items:
        notice(f"Updated {counted(loaded.update_items(items), 'item')}.")
    if reviews:
        receipt = loaded.add_reviews(reviews, **reading)
        for line in receipt.notices:
            notice(line)
        others = {
            "edited": receipt.edited,
            "taken down": receipt.taken_down,
            "refused as forgotten": receipt.erased,
        }
        more = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
        notice(f"Added {counted(receipt.added, 'review')}; {receipt.already_held:,} already held{more}.")
    if events:
        notice(f"Took {counted(loaded.add_events(events, dates=reading.get('dates')), 'event')}.")
    if not (items or reviews or events):
        loaded.refit()
        notice(f"Fitted {model} again: {sizes(loaded.summary())}.")


@command(
    MODEL,
    several("--user", "ID", "A user, with all their reviews."),
    several("--item", "ID", "An item, with all its reviews."),
    several("--review", "ID", "One review, by the id that its quotes carry."),
)
def forget(model: str, **ids: Any) -> None:
    """Erase users, items and reviews from results and from every file, for good. Options repeat and mix."""
    count = saywhy.load(model).forget(**ids)
    notice(
        f"Erased {counted(count, 'review')}."
        if count
        else "The model held no such review; any that comes is refused."
    )


@command(
    MODEL,
    Argument(["review"], help="The review's id, which its quotes carry."),
    one("--text", "WORDS", "Only the sentences that hold this."),
)
def withhold(model: str, review: str, text: str | None = None) -> None:
    """Stop quoting a review, or some of it. Its opinions still count."""
    notice(f"Withheld {counted(saywhy.load(model).withhold(review, text), 'sentence')}.")


@command(MODEL)
def rollback(model: str) -> None:
    """Return to the fit before. What was received since stays, and what was erased stays gone."""
    loaded = saywhy.load(model)
    loaded.rollback()
    notice(f"Returned {model} to the fit before: {sizes(loaded.summary())}.")


@command(MODEL)
def upgrade(model: str) -> None:
    """Build a model's index for this release now, so that the first program to open it need not."""
    notice(f"{model} is ready for this release: {sizes(saywhy.load(model).summary())}.")
