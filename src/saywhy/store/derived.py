"""What a fit makes of a generation. It is a cache: any of it can be removed, and is built again."""

import json
from concurrent.futures import Executor
from pathlib import Path

from saywhy import fitting
from saywhy.ranking.fitted import FittedModel
from saywhy.store import codec, files
from saywhy.store.source import MANIFEST, Source


def build(source: Source, executor: Executor | None = None) -> FittedModel:
    recipe = source.recipe
    return fitting.learn(source.reviews, source.catalog, recipe.method, recipe.mining, executor)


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
