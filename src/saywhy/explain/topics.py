"""Reasons about topics: what reviewers praise and complain of, each with a quote that proves it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saywhy.arrays import Array
from saywhy.explain.highlights import Candidate, Highlights, candidates
from saywhy.explain.quotes import distinct, preferring, topic_quotes
from saywhy.explain.results import Reason
from saywhy.explain.topic_worth import TopicWorth
from saywhy.explain.wording import Wording
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.index.quote_scores import CONVINCING, PASSABLE
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class ReasonSettings:
    strengths: int = 2  # In an entry, or one beside what was asked for
    repeated: float = 0.7  # A topic's worth falls by this for each entry above that told it,
    same_aspect: float = 0.6  # and by this where the entry has told of its aspect.
    habit: float = 1.8  # It rises by this if the visitor keeps writing about it:
    habit_lift: float = 2.0  # in two reviews or more, and this many times as often as others.


SETTINGS = ReasonSettings()


class TopicReasons:
    """Chooses each entry's topics in the order of the list, so that entries say different things."""

    def __init__(self, state: ModelState, ranking: Ranking, wording: Wording) -> None:
        self._state, self._ranking, self._wording = state, ranking, wording
        self._aspect: list[int] = state.fitted.topic_stats.aspect.tolist()
        self._names, self._habits = state.fitted.miner.topics, _habits(state, ranking)
        self._factor = dict.fromkeys(self._habits, SETTINGS.habit)

    def of(self, place: int, own: Highlights, quoted: set[str], wishes: set[str]) -> list[Reason]:
        """One entry's reasons, beside the sentences and the wishes that it has already."""
        item, chosen, factor = self._ranking.items.item(place), dict[int, Reason](), self._factor

        def add_first(options: Iterable[Candidate], least: int = CONVINCING) -> int | None:
            for option in options:
                if option.topic in chosen or (wishes and self._wished(option, wishes)):
                    continue
                if reason := self._reason(item, own, option, least, quoted):
                    chosen[option.topic] = reason
                    return option.topic
            return None

        for options in self._asked[place]:
            if add_first(options) is None:
                add_first(options, PASSABLE)
        for _ in range(1 if chosen or wishes else SETTINGS.strengths):
            aspects = {self._aspect[topic] for topic in chosen} - {-1}
            worth = [
                (value * factor.get(t, 1) * (SETTINGS.same_aspect if self._aspect[t] in aspects else 1))
                for value, t, _, _, _, _ in own.strengths
            ]
            order = sorted(range(len(worth)), key=worth.__getitem__, reverse=True)
            if (topic := add_first(map(own.strengths.__getitem__, order))) is not None:
                factor[topic] = factor.get(topic, 1) * SETTINGS.repeated
        if not chosen and not quoted and add_first(self._praised[place]) is None:
            add_first(self._praised[place], PASSABLE)
        if all(reason.kind != "drawback" for reason in chosen.values()):
            add_first(own.weaknesses)
        self._weigh(item, chosen)
        return list(chosen.values())

    @cached_property
    def _counts(self) -> TopicWorth:
        return TopicWorth.of(self._state, self._ranking.items)

    @cached_property
    def _praised(self) -> list[list[Candidate]]:
        """For an entry with nothing else to say, even one reviewer's praise is worth telling."""
        counts = self._counts
        return candidates(counts.praise * (counts.praise > counts.complaints), PRAISE, counts)

    @cached_property
    def _asked(self) -> list[list[list[Candidate]]]:
        """For each entry and priority: the topics that could tell of it, the most discussed first."""
        query, stats = self._ranking.query, self._state.fitted.topic_stats
        masks = [np.arange(len(self._names)) == topic for topic in query.care_topics]
        masks += [stats.aspect == aspect for aspect in query.care]
        asked: list[list[list[Candidate]]] = [[] for _ in self._ranking.items]
        for mask in masks:
            said = (self._counts.praise + self._counts.complaints) * mask
            for entry, options in zip(asked, candidates(said, PRAISE, self._counts), strict=True):
                entry.append([o._replace(side=COMPLAINT) if o.complaints > o.praise else o for o in options])
        return asked

    def _wished(self, option: Candidate, wishes: set[str]) -> bool:
        name = self._wording.name(self._names[option.topic], option.side == PRAISE).casefold()
        return any(name in wish.casefold() for wish in wishes)

    def _reason(
        self, item: int, own: Highlights, option: Candidate, least: int, quoted: set[str]
    ) -> Reason | None:
        """A new reason with the best quote that is not yet `quoted`, or None for want of one."""
        key = option[1:4], least, self._wording.language, option.topic in self._habits
        if key not in own.worded:
            own.worded[key] = self._word(item, option, least, set())
        if not (r := own.worded[key]) or r.quotes[0].text in quoted:
            return r and self._word(item, option, least, quoted)
        quoted.add(r.quotes[0].text)
        return Reason(r.kind, r.text, 0, [*r.quotes], r.aspect, r.positive, r.negative, r.topic, r.context)

    def _word(self, item: int, option: Candidate, least: int, quoted: set[str]) -> Reason | None:
        _, topic, side, context, praise, complaints = option
        found = topic_quotes(self._state.segments, item, topic, side, context, least)
        if not (quotes := distinct(preferring(self._wording.language, found), 1, quoted)):
            return None
        domain, name, aspect = self._state.domain, self._names[topic], self._aspect[topic]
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
