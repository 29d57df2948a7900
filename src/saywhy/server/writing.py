"""The endpoints that change the model. Each answers once its change is on disk."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI

from saywhy.errors import StorageError
from saywhy.explain.profiles import Summary
from saywhy.model import Model
from saywhy.server import asks
from saywhy.server.answers import Erased, Updated
from saywhy.server.endpoint import CHANGES
from saywhy.store.changes import Receipt

REVIEW = {"user": "u17", "item": "h1", "rating": 5, "text": "The staff were lovely with our kids."}
LISTING = {"item": "h1", "price": 120, "available": True}


def add_writing(app: FastAPI, model: Model, folder: Path) -> None:
    @app.post("/reviews", tags=[CHANGES])
    def add_reviews(reviews: Annotated[asks.Reviews, Body(examples=[[REVIEW]])]) -> Receipt:
        """Add reviews. They count in histories and evidence at once. One that is sent again counts once."""
        return model.add_reviews([review.said for review in reviews.root])

    @app.post("/items", tags=[CHANGES])
    def update_items(items: Annotated[asks.Listings, Body(examples=[[LISTING]])]) -> Updated:
        """Add items, or change their names, prices, availability or other fields."""
        return Updated(model.update_items([item.said for item in items.root]))

    @app.post("/forget", tags=[CHANGES])
    def forget(erasure: Annotated[asks.Erasure, Body(examples=[{"user": "someone"}])]) -> Erased:
        """Erase a user, an item or a review from results and every file, for good. Counts the reviews."""
        return Erased(model.forget(**erasure.said))

    @app.post("/refit", tags=[CHANGES])
    def refit() -> Summary:
        """Fit again on all that the model holds. The old model answers until the new one is ready."""
        # In its own process, so that it shares no interpreter with queries and gives its memory back.
        command = [sys.executable, "-P", "-m", "saywhy", "update", str(folder)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            told = [line for line in done.stderr.splitlines() if line.startswith("saywhy: ")]
            raise StorageError(f"the refit ended with status {done.returncode}. {' '.join(told)}")
        return model.summary()
