"""What a request asks of the reviews."""

from dataclasses import dataclass
from typing import NamedTuple


class Sense(NamedTuple):
    """One word of a request, as the index's terms."""

    alike: tuple[int, ...]
    opposite: tuple[int, ...] = ()

    @property
    def terms(self) -> tuple[int, ...]:
        return self.alike + self.opposite


@dataclass(frozen=True)
class Wish:
    label: str  # In the request's own words
    senses: tuple[Sense, ...]  # Empty where only the catalogue has its words
    stems: tuple[str, ...]  # What to look for in names and attributes
    unwanted: bool = False
    praised: bool = False  # "A good story": a mention is not enough.
    weight: float = 1.0
    core: Sense | None = None  # Of a phrase: the word that may stand in for it
