"""Reasons about topics: what reviewers praise and complain of, each with a quote that proves it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.explain.points import Points, best_first
from saywhy.explain.quotes import distinct, preferring, topic_quotes
from saywhy.explain.results import Reason
from saywhy.explain.wording import Wording
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.index.passages import Quote
from saywhy.index.quote_scores import CONVINCING, PASSABLE
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class ReasonSettings:
    strengths: int = 2  # In an entry, beside what was asked for
    tried: int = 12  # Topics, of which some may lack a convincing quote
    repeated: float = 0.7  # A topic's worth falls by this for each entry above that told it,
    same_aspect: float = 0.6  # and by this where the entry has told of its aspect.
    in_context: float = 2.0  # What reviewers in the asked context say is worth this much more,
    habit: float = 1.8  # as is a topic that the visitor keeps writing about.
    habit_lift: float = 2.0  # They do so in two reviews or more, and this many times as often as others.


SETTINGS = ReasonSettings()


class TopicReasons:
    """Chooses each entry's topics in the order of the list, so that entries say different things."""

    def __init__(self, state: ModelState, ranking: Ranking, wording: Wording) -> None:
        self._state, self._ranking, self._wording = state, ranking, wording
        self._aspect: list[int] = state.fitted.topic_stats.aspect.tolist()
        self._habits = _habits(state, ranking)
        self._told: Counter[int] = Counter()
        asked = ranking.query.contexts
        contexts = [ANY, *(context for context in range(asked.bit_length()) if asked >> context & 1)]
        self._points = {context: Points.of(state, ranking.items, context) for context in contexts}
        everyone = self.points
        # No context makes a strength of what most reviewers complain of.
        worth = np.array([points.strength for points in self._points.values()]) * (everyone.weakness == 0)
        worth[1:] *= SETTINGS.in_context
        worth[..., self._habits] *= SETTINGS.habit
        # Where the asked contexts have enough to say of a topic, the counts are those that say most.
        best = np.array(contexts)[1:][worth[1:].argmax(0)] if asked else ANY
        self._context = np.where(worth[1:].any(0), best, ANY)
        self._strengths = best_first(worth.max(0), SETTINGS.tried)
        self._weaknesses = best_first(everyone.weakness, SETTINGS.tried)

    @property
    def points(self) -> Points:
        return self._points[ANY]

    def of(self, place: int, quoted: set[str], told: set[str]) -> list[Reason]:
        """One entry's reasons. `quoted` and `told` are the sentences and wishes that it has already."""
        item, names = self._ranking.items.item(place), self._state.fitted.miner.topics
        chosen: dict[int, Reason] = {}

        def add(topic: int, side: int, least: int = CONVINCING) -> bool:
            name = self._wording.name(names[topic], side == PRAISE).casefold()
            new = topic not in chosen and not any(name in wish.casefold() for wish in told)
            if new and (reason := self._reason(place, item, topic, side, quoted, least)):
                chosen[topic] = reason
                return True
            return False

        for topics in self._asked(place):
            any(add(topic, side, least) for least in (CONVINCING, PASSABLE) for topic, side in topics)
        candidates = {
            topic: worth * SETTINGS.repeated ** self._told[topic] for worth, topic in self._strengths[place]
        }
        wanted = len(chosen) + (1 if chosen or told else SETTINGS.strengths)
        while candidates and len(chosen) < wanted:
            aspects = {self._aspect[topic] for topic in chosen} - {-1}
            topic = max(
                candidates, key=lambda t: candidates[t] * SETTINGS.same_aspect ** (self._aspect[t] in aspects)
            )
            del candidates[topic]
            self._told[topic] += add(topic, PRAISE)
        if not chosen and not quoted:
            # With so little said of an item, one reviewer's praise is worth telling.
            praise, complaints = self.points.praise[place, None], self.points.complaints[place, None]
            [praised] = best_first(praise * (praise > complaints), SETTINGS.tried)
            any(add(topic, PRAISE, least) for least in (CONVINCING, PASSABLE) for _, topic in praised)
        if all(reason.kind != "drawback" for reason in chosen.values()):
            any(add(topic, COMPLAINT) for _, topic in self._weaknesses[place])
        self._weigh(item, chosen)
        return list(chosen.values())

    def _asked(self, place: int) -> list[list[tuple[int, int]]]:
        """For each priority, the topics that could tell of it, the most discussed first, with their side."""
        query, points = self._ranking.query, self.points
        groups = [[topic] for topic in query.care_topics]
        for aspect in query.care:
            said = (points.praise[place] + points.complaints[place]) * (
                self._state.fitted.topic_stats.aspect == aspect
            )
            groups.append([topic for _, topic in best_first(said[None], SETTINGS.tried)[0]])

        def side(topic: int) -> int:
            weak = (
                points.weakness[place, topic] or points.complaints[place, topic] > points.praise[place, topic]
            )
            return COMPLAINT if weak else PRAISE

        return [[(topic, side(topic)) for topic in group] for group in groups]

    def _reason(
        self, place: int, item: int, topic: int, side: int, quoted: set[str], least: int
    ) -> Reason | None:
        def best(context: int) -> list[Quote]:
            found = topic_quotes(self._state.segments, item, topic, side, context, least)
            return distinct(preferring(self._wording.language, found), 1, quoted)

        domain = self._state.domain
        context = ANY if side == COMPLAINT else self._context.item(place, topic)
        quotes = best(context)
        if not quotes and context != ANY and self.points.strength[place, topic]:
            context, quotes = ANY, best(ANY)
        if not quotes:
            return None
        points, name, aspect = (
            self._points[context],
            self._state.fitted.miner.topics[topic],
            self._aspect[topic],
        )
        praise, complaints = int(points.praise.item(place, topic)), int(points.complaints.item(place, topic))
        who = None if context == ANY else domain.contexts[context]
        return Reason(
            kind="drawback" if side == COMPLAINT else "aspect",
            text=self._wording.topic(name, side == COMPLAINT, praise, complaints, who, topic in self._habits),
            weight=0,
            quotes=quotes,
            aspect=domain.aspects[aspect] if aspect >= 0 else None,
            positive=praise,
            negative=complaints,
            topic=name,
            context=who,
        )

    def _weigh(self, item: int, chosen: dict[int, Reason]) -> None:
        """A reason carries its topic's part of the score. The first of an aspect also has that one's."""
        breakdown, weighed = self._ranking.breakdown, {-1}
        for topic, reason in chosen.items():
            if topic in breakdown.topics:
                reason.weight = breakdown.topics[topic].item(item)
            if (aspect := self._aspect[topic]) not in weighed:
                weighed.add(aspect)
                reason.weight += breakdown.aspects.item(aspect, item)


def _habits(state: ModelState, ranking: Ranking) -> list[int]:
    """The topics that the visitor keeps writing about."""
    history, rates = ranking.history, state.fitted.topic_stats.rates[0]
    if len(history) < 2:
        return []
    written: Array = np.bincount(history.topics.indices, minlength=len(rates))
    return np.flatnonzero(
        written >= np.maximum(2, SETTINGS.habit_lift * len(history) * rates.sum(1))
    ).tolist()
