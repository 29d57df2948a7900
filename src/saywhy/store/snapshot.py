"""What one generation of a model holds."""

from dataclasses import dataclass

from saywhy.arrays import Stored
from saywhy.mining import Mining
from saywhy.ranking.fitted import FittedModel


@dataclass(frozen=True)
class Recipe(Stored):
    """The user's choices, which with the archive and the catalogue are enough to fit again."""

    method: str
    mining: Mining
    scale: tuple[float, float]


@dataclass(frozen=True)
class Snapshot(Stored):
    recipe: Recipe
    fitted: FittedModel
    included: int = 0  # The journal's reviews up to this number are part of it.
