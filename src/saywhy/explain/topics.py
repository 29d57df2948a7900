"""Reasons about topics: what reviewers praise and complain of, each with a quote that proves it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from saywhy.explain.highlights import Candidate, Highlights, candidates
from saywhy.explain.quotes import distinct, preferring, readable, topic_quotes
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
    written: float = 2.2  # It rises by this if the visitor writes about it.


SETTINGS = ReasonSettings()


@dataclass(slots=True)
class Entry:
    """What has been said of one item so far."""

    item: int
    quoted: set[str]  # Sentences
    wishes: set[str]
    told: dict[int, tuple[Candidate, Reason]]  # By the topic's family


class TopicReasons:
    """Chooses each entry's topics in the order of the list, so that entries say different things."""

    def __init__(self, state: ModelState, ranking: Ranking, wording: Wording, written: Iterable[int]) -> None:
        """`written` are the topics that the visitor writes about."""
        self._state, self._ranking, self._wording = state, ranking, wording
        self._factor = dict.fromkeys(written, SETTINGS.written)
        self._most_factor = SETTINGS.written if self._factor else 1
        self._cares = bool(ranking.query.care or ranking.query.care_topics)

    def add_to(self, entry: Entry, place: int, own: Highlights) -> None:
        for asked in self._asked if self._cares else ():
            self._add_any(entry, asked[place])
        for _ in range(1 if entry.told or entry.wishes else SETTINGS.strengths):
            self._add_worthiest(entry, own.strengths)
        if not entry.told and not entry.quoted:
            # With nothing else to say, even one reviewer's praise is worth telling.
            self._add_any(entry, own.strengths + self._praised[place])
        if own.weaknesses and not (self._cares and any(c.side == COMPLAINT for c, _ in entry.told.values())):
            self._add_first(entry, own.weaknesses)
        self._weigh(entry, place)

    def _add_worthiest(self, entry: Entry, options: list[Candidate]) -> None:
        factor, ceiling, told = self._factor, self._most_factor, entry.told
        aspects = [option.aspect for option, _ in told.values() if option.aspect >= 0]
        while True:
            best, most = None, 0.0
            for option in options:
                if option.worth * ceiling <= most:
                    break
                worth = option.worth * factor.get(option.topic, 1)
                if option.aspect in aspects:
                    worth *= SETTINGS.same_aspect
                if worth > most and option.family not in told:
                    best, most = option, worth
            if best is None:
                return
            if self._add(entry, best, best.least_quality):
                factor[best.topic] = factor.get(best.topic, 1) * SETTINGS.repeated
                return
            options = [option for option in options if option is not best]

    def _add_any(self, entry: Entry, options: list[Candidate]) -> None:
        if not self._add_first(entry, options, CONVINCING):
            self._add_first(entry, options, PASSABLE)

    def _add_first(self, entry: Entry, options: list[Candidate], least: int = 0) -> bool:
        for option in options:
            if option.family in entry.told:
                continue
            if self._add(entry, option, least or option.least_quality):
                return True
        return False

    def _add(self, entry: Entry, option: Candidate, least: int) -> bool:
        """Tell it with the best quote that is new to the entry, if there is one."""
        if entry.wishes and self._wished(option, entry.wishes):
            return False
        worded, language = option.worded, self._wording.language
        if not worded or worded[1] != least or worded[0] != language:
            worded = option.worded = language, least, self._word(entry.item, option, least, set())
        if (r := worded[2]) and r.quotes[0].text in entry.quoted:
            r = self._word(entry.item, option, least, entry.quoted)
        if not r:
            return False
        entry.quoted.add(r.quotes[0].text)
        copy = Reason(r.kind, r.text, 0, [*r.quotes], r.aspect, r.positive, r.negative, r.topic, r.context)
        entry.told[option.family] = option, copy
        return True

    @cached_property
    def _counts(self) -> TopicWorth:
        return TopicWorth.of(self._state, self._ranking.items, np.full(len(self._ranking.items), ANY))

    @cached_property
    def _praised(self) -> list[list[Candidate]]:
        counts, interest = self._counts, self._state.fitted.word_classes.interest + 0.01
        return candidates(
            self._state, counts.praise * (counts.praise > counts.complaints) * interest, PRAISE, counts
        )

    @cached_property
    def _asked(self) -> list[list[list[Candidate]]]:
        """For each priority and entry: the topics that could tell of it, the most discussed first."""
        query, aspects, counts = self._ranking.query, self._state.fitted.topic_stats.aspect, self._counts
        masks = [np.arange(len(aspects)) == topic for topic in query.care_topics]
        masks += [aspects == aspect for aspect in query.care]
        asked = [
            candidates(self._state, (counts.praise + counts.complaints) * mask, PRAISE, counts)
            for mask in masks
        ]
        for option in chain.from_iterable(chain.from_iterable(asked)):
            option.side = COMPLAINT if option.complaints > option.praise else PRAISE
        return asked

    def _wished(self, option: Candidate, wishes: set[str]) -> bool:
        name = self._wording.name(self._state.fitted.miner.topics[option.topic], option.side == PRAISE)
        return any(name.casefold() in wish.casefold() for wish in wishes)

    def _word(self, item: int, option: Candidate, least: int, quoted: set[str]) -> Reason | None:
        found = topic_quotes(self._state.segments, item, option.topic, option.side, option.context, least)
        language = self._wording.language
        found = preferring(language, found) if least == PASSABLE else readable(self._state, language, found)
        if not (quotes := distinct(found, 1, quoted)):
            return None
        domain, name = self._state.domain, self._state.fitted.miner.topics[option.topic]
        who = None if option.context == ANY else domain.contexts[option.context]
        weak, aspect = option.side == COMPLAINT, option.aspect
        return Reason(
            kind="drawback" if weak else "aspect",
            text=self._wording.topic(name, weak, option.praise, option.complaints, who),
            weight=0,
            quotes=quotes,
            aspect=domain.aspects[aspect] if aspect >= 0 else None,
            positive=option.praise,
            negative=option.complaints,
            topic=name,
            context=who,
        )

    def _weigh(self, entry: Entry, place: int) -> None:
        """A reason carries its topic's part of the score. The first of an aspect also has that one's."""
        breakdown, weighed = self._ranking.breakdown, [-1]
        for option, reason in entry.told.values():
            if option.topic in breakdown.topics:
                reason.weight = breakdown.topics[option.topic].item(place)
            if (aspect := option.aspect) not in weighed:
                weighed.append(aspect)
                reason.weight += breakdown.aspects.item(aspect, place)
