"""Commands that change a model: update, forget, withhold, rollback and upgrade."""

from typing import Annotated

from typer import Argument, Option

import saywhy
from saywhy.cli import options
from saywhy.cli.terminal import notice, sizes
from saywhy.plurals import counted


def update(
    model: options.ModelPath,
    reviews: Annotated[list[str] | None, Argument(metavar="[REVIEWS]...", help="New reviews.")] = None,
    items: options.Items = None,
    events: options.Events = None,
    columns: options.Columns = None,
    scale: options.Scale = None,
    dates: options.Dates = None,
    query: options.Sql = None,
) -> None:
    """Add, edit or take down reviews, add events or change items, at once. With none, fit again."""
    loaded = saywhy.load(model)
    if items:
        notice(f"Updated {counted(loaded.update_items(items), 'item')}.")
    if reviews:
        receipt = loaded.add_reviews(reviews, **options.given(columns, scale=scale, dates=dates, query=query))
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
        notice(f"Took {counted(loaded.add_events(events, dates=dates), 'event')}.")
    if not (items or reviews or events):
        loaded.refit()
        notice(f"Fitted {model} again: {sizes(loaded.summary())}.")


def forget(
    model: options.ModelPath,
    user: Annotated[list[str] | None, Option(help="A user, with all their reviews.")] = None,
    item: Annotated[list[str] | None, Option(help="An item, with all its reviews.")] = None,
    review: Annotated[list[str] | None, Option(help="One review, by the id that its quotes carry.")] = None,
) -> None:
    """Erase users, items and reviews from results and from every file, for good. Options repeat and mix."""
    count = saywhy.load(model).forget(user=user, item=item, review=review)
    notice(
        f"Erased {counted(count, 'review')}."
        if count
        else "The model held no such review; any that comes is refused."
    )


def withhold(
    model: options.ModelPath,
    review: Annotated[str, Argument(help="The review's id, which its quotes carry.")],
    text: Annotated[str | None, Option(help="Only the sentences that hold this.")] = None,
) -> None:
    """Stop quoting a review, or some of it. Its opinions still count."""
    notice(f"Withheld {counted(saywhy.load(model).withhold(review, text), 'sentence')}.")


def rollback(model: options.ModelPath) -> None:
    """Return to the fit before. What was received since stays, and what was erased stays gone."""
    loaded = saywhy.load(model)
    loaded.rollback()
    notice(f"Returned {model} to the fit before: {sizes(loaded.summary())}.")


def upgrade(model: options.ModelPath) -> None:
    """Build a model's index for this release now, so that the first program to open it need not."""
    notice(f"{model} is ready for this release: {sizes(saywhy.load(model).summary())}.")
