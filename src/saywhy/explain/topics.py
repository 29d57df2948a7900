"""Reasons about topics: what reviewers praise and complain of, each with a quote that proves it."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import mul

import numpy as np

from saywhy.explain.highlights import Candidate, Highlights, Strengths, Worded, candidates, topic_worth
from saywhy.explain.quotes import preferring, read, readable, topic_postings
from saywhy.explain.results import Reason
from saywhy.explain.wording import Wording
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.index.quote_scores import CONVINCING, PASSABLE
from saywhy.index.topic_worth import TopicWorth
from saywhy.ranking.lists import Ranking
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class ReasonSettings:
    strengths: int = 2  # In an entry, or one beside what was asked for
    repeated: float = 0.7  # A topic's worth falls by this for each entry above that told it,
    same_aspect: float = 0.6  # and by this where the entry has told of its aspect.
    written: float = 2.2  # It rises by this if the visitor writes about it.


SETTINGS = ReasonSettings()
KINDS = {PRAISE: "aspect", COMPLAINT: "drawback"}


@dataclass(slots=True)
class Entry:
    """What has been said of one item so far."""

    item: int
    place: int
    quoted: set[str]  # Sentences
    wishes: set[str]
    told: dict[int, Candidate]  # By the topic's family
    reasons: list[Reason]
    drawbacks: list[Reason]


class TopicReasons:
    """Chooses each entry's topics in the order of the list, so that entries say different things."""

    def __init__(self, state: ModelState, ranking: Ranking, wording: Wording, written: Iterable[int]) -> None:
        """`written` are the topics that the visitor writes about."""
        self._state, self._ranking, self._wording = state, ranking, wording
        self._topics = state.fitted.miner.topics
        # The last of each stands for -1.
        self._aspects, self._contexts = (*state.domain.aspects, None), (*state.domain.contexts, None)
        self._factor = [1.0] * len(self._topics)
        for topic in written:
            self._factor[topic] = SETTINGS.written
        self._cares = bool(ranking.query.care or ranking.query.care_topics)
        self._by_priority: dict[tuple[str, int], list[list[Candidate]]] = {}
        self._weights = ranking.breakdown.aspects.T.tolist()

    def add_to(self, entry: Entry, own: Highlights) -> None:
        strengths = own.strengths(self._ranking.query.contexts)
        for asked in self._asked(entry.place, own) if self._cares else ():
            self._add_any(entry, asked)
        self._add_worthiest(entry, strengths, 1 if entry.told or entry.wishes else SETTINGS.strengths)
        if not entry.told and not entry.quoted:
            # With nothing else to say, even one reviewer's praise is worth telling.
            self._add_any(entry, strengths.options + self._praised[entry.place])
        if own.weaknesses and not (self._cares and any(c.side == COMPLAINT for c in entry.told.values())):
            self._add_first(entry, own.weaknesses)

    def _add_worthiest(self, entry: Entry, strengths: Strengths, count: int) -> None:
        options, factor, told, lowered = strengths.options, self._factor, entry.told, []
        aspects = [option.aspect for option in told.values()] if told else []
        worths = [*map(mul, strengths.worths, map(factor.__getitem__, strengths.topics))]
        while count and worths and (most := max(worths)):
            option = options[best := worths.index(most)]
            if option.aspect in aspects and option.aspect >= 0 and best not in lowered:
                lowered.append(best)
                worths[best] *= SETTINGS.same_aspect
                continue
            worths[best] = 0.0
            if option.family not in told and self._add(entry, option):
                factor[option.topic] *= SETTINGS.repeated
                aspects.append(option.aspect)
                count -= 1

    def _add_any(self, entry: Entry, options: list[Candidate]) -> None:
        if not self._add_first(entry, options, CONVINCING):
            self._add_first(entry, options, PASSABLE)

    def _add_first(self, entry: Entry, options: list[Candidate], least: int = 0) -> bool:
        return any(option.family not in entry.told and self._add(entry, option, least) for option in options)

    def _add(self, entry: Entry, option: Candidate, least: int = 0) -> bool:
        """Tell it with the best quote that is new to the entry, if one has its own least quality, or this."""
        if entry.wishes and self._wished(option, entry.wishes):
            return False
        least, worded = least or option.least_quality, option.worded
        if not worded or worded[0] != least or worded[1] != self._wording.language:
            worded = option.worded = self._word(entry.item, option, least, ())
        _, _, text, quote = worded
        if quote and quote.text in entry.quoted:
            _, _, text, quote = self._word(entry.item, option, least, entry.quoted)
        if not quote:
            return False
        entry.quoted.add(quote.text)
        entry.told[option.family] = option
        # A reason carries its topic's part of the score. The first of an aspect also has that one's.
        weight, weights, aspect = 0.0, self._weights[entry.place], option.aspect
        if aspect >= 0:
            weight, weights[aspect] = weights[aspect], 0.0
        if self._cares and option.topic in (topics := self._ranking.breakdown.topics):
            weight += topics[option.topic].item(entry.place)
        (entry.drawbacks if option.side == COMPLAINT else entry.reasons).append(
            Reason(
                KINDS[option.side],
                text,
                weight,
                [quote],
                self._aspects[aspect],
                option.praise,
                option.complaints,
                self._topics[option.topic],
                self._contexts[option.context],
            )
        )
        return True

    @cached_property
    def _table(self) -> TopicWorth:
        return topic_worth(self._state, self._ranking.items, ANY)

    @cached_property
    def _praised(self) -> list[list[Candidate]]:
        table, interest = self._table, self._state.fitted.word_classes.interest + 0.01
        worth = table.praise * (table.praise > table.complaints) * interest.take(table.topic)
        return candidates(table, worth, PRAISE, len(self._ranking.items))

    def _asked(self, place: int, own: Highlights) -> Iterator[list[Candidate]]:
        """For each priority, the topics of an entry that could tell of it."""
        for topic in self._ranking.query.care_topics:
            yield self._most_discussed("topic", topic)[place]
        for aspect in self._ranking.query.care:
            if aspect not in own.by_aspect:
                own.by_aspect[aspect] = self._most_discussed("aspect", aspect)[place]
            yield own.by_aspect[aspect]

    def _most_discussed(self, column: str, value: int) -> list[list[Candidate]]:
        if (column, value) not in self._by_priority:
            table, count = self._table, len(self._ranking.items)
            judged = (table.praise + table.complaints) * (getattr(table, column) == value)
            side = np.where(table.complaints > table.praise, COMPLAINT, PRAISE)
            self._by_priority[column, value] = candidates(table, judged, side, count)
        return self._by_priority[column, value]

    def _wished(self, option: Candidate, wishes: set[str]) -> bool:
        name = self._wording.name(self._topics[option.topic], option.side == PRAISE)
        return any(name.casefold() in wish.casefold() for wish in wishes)

    def _word(self, item: int, option: Candidate, least: int, quoted: Container[str]) -> Worded:
        found = topic_postings(self._state.segments, item, option.topic, option.side, option.context, least)
        language = self._wording.language
        found = preferring(language, found) if least == PASSABLE else readable(self._state, language, found)
        for quote in read(found):
            if quote.text not in quoted:
                name, who = self._topics[option.topic], self._contexts[option.context]
                text = self._wording.topic(
                    name, option.side == COMPLAINT, option.praise, option.complaints, who
                )
                return least, language, text, quote
        return least, language, "", None
