"""An item's highlights as objects. They are kept, since the same items recur."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index import highlights as index
from saywhy.index.opinions import COMPLAINT, PRAISE
from saywhy.index.passages import Quote
from saywhy.index.topic_worth import TopicWorth
from saywhy.ranking.state import ModelState

CACHED_ITEMS = 8_192  # One takes about 10 kB.
Worded = tuple[
    int, str, str, Quote | None
]  # A least quality and a language, and then a reason's text and quote


@dataclass(slots=True)
class Candidate:
    """A row of `CANDIDATE`."""

    worth: float
    topic: int
    aspect: int
    family: int
    side: int
    context: int
    praise: int
    complaints: int
    stands_out: bool
    least_quality: int
    worded: Worded | None = None  # Its last reason


class Strengths(NamedTuple):
    """Candidates, with the two columns that they are chosen by. Those are quicker to read."""

    options: list[Candidate]
    worths: Sequence[float]
    topics: Sequence[int]


class Highlights:
    """Each list has the worthiest first."""

    __slots__ = "_all", "_strengths", "by_aspect", "traits", "weaknesses"

    def __init__(self, rows: Array) -> None:
        self._all = [*starmap(Candidate, rows.tolist())]
        self._strengths: dict[int, Strengths] = {}
        self.weaknesses = [option for option in self._all if option.side == COMPLAINT]
        self.by_aspect: dict[int, list[Candidate]] = {}  # For the aspects that visitors have cared about
        self.traits: Any = None  # Set by `shared`

    def strengths(self, contexts: int = 0) -> Strengths:
        """Those of all reviewers, and those of the reviewers in a set of contexts."""
        if (found := self._strengths.get(contexts)) is None:
            asked = contexts << 1 | 1
            own = [c for c in self._all if asked >> c.context + 1 & 1 and c.side == PRAISE]
            found = Strengths(own, array("d", [c.worth for c in own]), array("h", [c.topic for c in own]))
            if not contexts & contexts - 1:  # Sets of several are too many to keep.
                self._strengths[contexts] = found
        return found


def highlights(state: ModelState, items: list[int]) -> list[Highlights]:
    kept, is_fitted = (state.explained, state.lasting), state.unchanged.data
    if None not in (found := [kept[is_fitted[item]].get(item) for item in items]):
        return found  # type: ignore[return-value]
    missing = [item for item, own in zip(items, found, strict=True) if own is None]
    fitted, changed = state.fitted, [item for item in missing if not is_fitted[item]]
    made = {item: Highlights(fitted.highlights.of_item(item)) for item in missing if is_fitted[item]}
    if changed:
        rows, ends = index.highlights(
            state.segments, fitted.topic_stats, fitted.word_classes, np.array(changed)
        )
        for item, (start, end) in zip(changed, pairwise(ends.tolist()), strict=True):
            made[item] = Highlights(rows[start:end])
    for item, own in made.items():
        if len(cache := kept[is_fitted[item]]) > CACHED_ITEMS:
            cache.clear()
        cache[item] = own
    return [own or made[item] for item, own in zip(items, found, strict=True)]


def topic_worth(state: ModelState, items: Array, context: int) -> TopicWorth:
    fitted = state.fitted
    return TopicWorth.of(state.segments, fitted.topic_stats, fitted.word_classes, items, np.array([context]))


def candidates(
    table: TopicWorth, worth: Array, side: Array | int, items: int = 1, most: int = index.SETTINGS.tried
) -> list[list[Candidate]]:
    """For each of a table's items, its worthiest topics."""
    place, rows = table.best(worth, side, most)
    found = [*starmap(Candidate, rows.tolist())]
    return [found[start:end] for start, end in pairwise(place.searchsorted(np.arange(items + 1)).tolist())]
