"""Reasons from the visitor's history: an item that they liked, and a topic that they write about."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import nan

from saywhy.explain.results import Reason
from saywhy.explain.shared import Comparer
from saywhy.explain.topics import Entry
from saywhy.explain.wording import Wording
from saywhy.index.opinions import PRAISE
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class PersonalSettings:
    related: float = 0.1  # The least cosine of the embeddings of two items that share a topic,
    alike: float = 0.5  # and of two that share only themes
    unnamed: float = 0.15  # Taken off the cosine of an item that has no name to show
    tried: int = 3  # Liked items, from the most alike
    habit_lift: float = 1.5  # A habit is a topic of several reviews, and this many times as often as usual.
    reviews: int = 50  # The most reviews of a history that are read for its topics


SETTINGS = PersonalSettings()


class PersonalReasons:
    """An item that the visitor disliked is never named."""

    def __init__(self, state: ModelState, ranking: Ranking, wording: Wording) -> None:
        self._state, self._ranking, self._wording = state, ranking, wording
        # Each liked item's stars: NaN for a like with none of the visitor's own, and None for an event
        self.stars: dict[int, float | None] = {}
        # For each topic that they write about: in how many reviews, and a liked item that they praised for it
        self.written: dict[int, tuple[int, int | None]] = {}
        self.comparer = Comparer(state, wording.language == "en")  # Themes are English words.
        if len(ranking.history):
            self._read_history()

    def like(
        self, item: int, sources: Iterable[tuple[int, float]], kind: str, weight: float
    ) -> Reason | None:
        """The first of these that the visitor liked, with what it shares with the item, if that is enough."""
        for source, cosine in sources:
            if source != item and source in self.stars:
                topics, themes = self.comparer.shared(item, source)
                if topics or (len(themes) > 1 and cosine >= SETTINGS.alike):
                    text = self._wording.like(self.name(source), self.stars[source], topics, themes)
                    return Reason(kind, text, weight, [], topic=topics[0] if topics else None)
        return None

    def habit(self, entry: Entry, weight: float) -> Reason | None:
        """A topic of the visitor's for which the entry has quoted praise, and stands out."""
        for option in entry.told.values():
            if option.topic in self.written and option.side == PRAISE and option.stands_out:
                count, source = self.written[option.topic]
                name = None if source is None or source == entry.item else self.name(source)
                topic = self._state.fitted.miner.topics[option.topic]
                return Reason("topics", self._wording.habit(topic, count, name), weight, [], topic=topic)
        return None

    def name(self, item: int) -> str | None:
        catalog = self._state.catalog
        return None if catalog.names[item] == catalog.ids[item] else catalog.names[item]

    def _read_history(self) -> None:
        state, history = self._state, self._ranking.history
        items, liked, ids = history.item.tolist(), history.liked.tolist(), state.catalog.ids
        ours = state.scale != (1, 5) or self._ranking.query.own  # Then the stars are not the visitor's.
        for item, good, stars, event in zip(
            items, liked, history.rating.tolist(), history.kind.tolist(), strict=True
        ):
            if good and ids[item]:
                self.stars[item] = None if event else nan if ours else stars
        for item in (item for item, good in zip(items, liked, strict=True) if not good):
            self.stars.pop(item, None)

        counts: dict[int, int] = {}
        praised: dict[int, int] = {}
        judged = history.topics
        bounds = judged.indptr[-SETTINGS.reviews - 1 :].tolist()
        topics, signs = judged.indices.tolist(), judged.data.tolist()
        for item, (start, end) in zip(items[-SETTINGS.reviews :], pairwise(bounds), strict=True):
            for cell in range(start, end):
                counts[topics[cell]] = counts.get(topics[cell], 0) + 1
                if signs[cell] > 0 and item in self.stars:
                    praised[topics[cell]] = item
        usual, least = state.fitted.topic_stats.usual, SETTINGS.habit_lift * (len(bounds) - 1)
        specific = state.fitted.word_classes.specific  # Praise of such a topic is telling even in one review.
        self.written = {
            topic: (count, praised.get(topic))
            for topic, count in counts.items()
            if (count >= least * usual[topic] if count > 1 else topic in praised and topic in specific)
        }

    @cached_property
    def alike(self) -> list[list[tuple[int, float]]]:
        """For each entry, the liked items that are most like it, with their cosines."""
        vectors, items, liked = self._state.fitted.embeddings.vectors, self._ranking.items, [*self.stars]
        cosines = vectors.take(items, 0, mode="clip") @ vectors[liked].T
        unnamed = [0 if self.name(item) else SETTINGS.unnamed for item in liked]
        best = (unnamed - cosines).argsort(kind="stable")[:, : SETTINGS.tried].tolist()
        alike = [
            [(liked[n], cosine) for n in row if (cosine := cosines.item(place, n)) >= SETTINGS.related]
            for place, row in enumerate(best)
        ]
        self.comparer.load([*items.tolist(), *{item for row in alike for item, _ in row}])
        return alike
