"""What a fit makes of a generation. It is a cache: any of it can be removed, and is built again."""

import json
from dataclasses import replace
from pathlib import Path

from saywhy import fitting
from saywhy.data import Reviews
from saywhy.ranking.fitted import FittedModel
from saywhy.store import codec, files, items
from saywhy.store.erasure import hide, scrub
from saywhy.store.source import MANIFEST, Source
from saywhy.store.versions import Version, frame_of


def build(source: Source) -> FittedModel:
    recipe, reviews = source.recipe, source.reviews.compacted()
    if not reviews:  # Every step needs a review, so it gets a blank one, which is then hidden.
        reviews = Reviews.of(frame_of([Version(review=" ", user=None, item=" ", text="")]))
    catalog = items.changed(source.catalog, [], reviews.table["item"].unique(), unlisted=source.has_catalog)
    fitted = fitting.learn(
        reviews,
        replace(catalog, table=catalog.table.sort("item")),
        recipe.method,
        recipe.mining,
        source.events,
    )
    return fitted if source.reviews else scrub(hide(fitted, {"review": set(), "user": set(), "item": {" "}}))


def write(fitted: FittedModel, path: Path) -> None:
    """The manifest comes last, so a folder without one was never finished."""
    files.write_text(path / MANIFEST, json.dumps(codec.write(fitted, path)))
    files.sync(path)


def read(path: Path) -> FittedModel | None:
    """The fitted model with its arrays memory-mapped, or None if it is missing or damaged."""
    try:
        return codec.read(json.loads((path / MANIFEST).read_bytes()), path)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
