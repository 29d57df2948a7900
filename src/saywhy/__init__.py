"""A recommender that reads reviews, and says why in reviewers' own words."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from saywhy.errors import SaywhyError
    from saywhy.evaluation import evaluate, split
    from saywhy.model import Model, fit, load, mine
    from saywhy.ranking.query import Query

__all__ = ["Model", "Query", "SaywhyError", "evaluate", "fit", "load", "mine", "split"]

# Each name is imported on first use, so that a program pays only for what it runs.
_HOMES = {"SaywhyError": "errors", "evaluate": "evaluation", "split": "evaluation", "Query": "ranking.query"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'saywhy' has no attribute {name!r}")
    return getattr(import_module(f"saywhy.{_HOMES.get(name, 'model')}"), name)
