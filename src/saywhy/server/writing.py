"""The endpoints that change the model. Each answers once its change is on disk."""

from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI

from saywhy.explain.profiles import Summary
from saywhy.model import Model
from saywhy.server import inputs, upkeep
from saywhy.server.endpoint import CHANGES
from saywhy.server.outputs import Added, Erased, Updated, Withheld
from saywhy.store.receiving import Receipt

NOT_CLEAN = "The files are not yet clean; the server will remove the old ones when no program has them open."
# The examples name an id that is passed over, so that trying them changes nothing.
EXAMPLE = "example.invalid"
REVIEW = {"user": EXAMPLE, "item": EXAMPLE, "rating": 5, "text": "The staff were lovely with our kids."}
EVENT = {"user": "u17", "item": "h2", "kind": "click"}
LISTING = {"item": EXAMPLE, "price": 120, "available": True}


def add_writing(app: FastAPI, model: Model, folder: Path) -> None:
    @app.post("/reviews", tags=[CHANGES])
    def add_reviews(reviews: Annotated[inputs.Reviews, Body(examples=[[REVIEW]])]) -> Receipt:
        """Add, edit or take down reviews, at once. One that is sent again counts once."""
        return model.add_reviews([review.keywords for review in reviews.root if review.item != EXAMPLE])

    @app.post("/events", tags=[CHANGES])
    def add_events(events: Annotated[inputs.Events, Body(examples=[[EVENT]])]) -> Added:
        """Add clicks, purchases and the like to users' histories at once. One sent again counts once."""
        return Added(model.add_events([event.keywords for event in events.root]))

    @app.post("/items", tags=[CHANGES])
    def update_items(items: Annotated[inputs.Listings, Body(examples=[[LISTING]])]) -> Updated:
        """Add items, or change their names, prices, availability or other fields."""
        return Updated(model.update_items([item.keywords for item in items.root if item.item != EXAMPLE]))

    @app.post("/forget", tags=[CHANGES])
    def forget(erasure: Annotated[inputs.Erasure, Body(examples=[{"user": [EXAMPLE]}])]) -> Erased:
        """Erase users, items and reviews from results and every file, for good. Counts the reviews."""
        count = 0 if erasure.keywords == {"user": [EXAMPLE]} else model.forget(**erasure.keywords)
        return {"erased": count} if model.tidy() else {"erased": count, "notices": [NOT_CLEAN]}

    @app.post("/withhold", tags=[CHANGES])
    def withhold(quote: Annotated[inputs.Withholding, Body(examples=[{"review": EXAMPLE}])]) -> Withheld:
        """Stop quoting a review, or some of it. Its opinions still count. Counts the sentences."""
        return Withheld(0 if quote.review == EXAMPLE else model.withhold(**quote.keywords))

    @app.post("/refit", tags=[CHANGES])
    def refit() -> Summary:
        """Fit again on all that the model holds. The old model answers until the new one is ready."""
        upkeep.refit(folder)
        return model.summary()
