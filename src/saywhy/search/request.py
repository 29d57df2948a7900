"""Answer a request in words: score every item, and then read the sentences of the leading ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, reduce
from operator import or_

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.segment import Segment
from saywhy.index.word_vectors import WordVectors
from saywhy.matrices import highest
from saywhy.methods.base import Spread
from saywhy.mining.domain import Domain
from saywhy.search.answers import Answer, WishSearch
from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import CHEAP, DEAR
from saywhy.search.labels import Labels
from saywhy.search.parser import Parsed, Parser
from saywhy.search.relevance import Relevance
from saywhy.search.wishes import Wish


@dataclass(frozen=True)
class Settings:
    strength: float = 16  # The best match gains this many spreads of the method's scores.
    tail: float = 2  # The best of those scores counts as at most this many spreads above their mean.
    met: float = 0.15  # What met wishes add in all, where the best match scores 1
    together: float = 1.5  # They add this much more for an item that meets every one of several.
    named: float = 0.05  # What a wish's words in an item's name add,
    unreviewed: float = 1.5  # and what they add in its name or details, if no review has them.
    price: float = 0.12  # What the lowest price adds to "cheap"
    leaders: int = 20  # The items whose sentences are read for a wish,
    few: int = 1_500  # unless it has at most this many postings in all,
    enough: int = 3  # or fewer than this many of them meet it.
    most: int = 250_000  # Of a wish with more postings, about so many are read: those of the best items,
    most_items: int = 5_000  # of which there are at most so many.
    cached: int = 32  # Requests; and at least as many wishes,
    cached_wishes: int = 256  # or so many, where there are few postings for their evidence to hold


SETTINGS = Settings()


@dataclass(frozen=True)
class Request:
    answers: list[Answer]
    scores: Array  # Wishes × items
    allowed: Array  # Per item: whether it passes the filters, and meets every required wish

    def unmet(self, item: int) -> list[str]:
        return [a.wish.text for a in self.answers if a.wish.stated and not a.tally(item).is_met]

    def weight(self, spread: Spread) -> float:
        """The factor that puts its `scores` on the scale of a method's."""
        # Counts such as popularity have a long tail, whose end a wish must be able to outweigh.
        return SETTINGS.strength * max(spread.deviation, spread.lead / SETTINGS.tail)


class Searcher:
    """Answers from every segment, so a review counts as soon as it is received."""

    def __init__(
        self,
        segments: Sequence[Segment],
        vectors: WordVectors,
        embeddings: ItemEmbeddings,
        domain: Domain,
        labels: Labels,
        fields: pl.DataFrame,  # All that can be filtered on, with a row per item
    ) -> None:
        self.segments, self.labels, self.items = segments, labels, len(fields)
        # Received copies must not add up. The fitted reviews have none, and few of them are ever hidden.
        indexes = [segments[0].words, *(segment.kept_words for segment in segments[1:])]
        self.dictionary = Dictionary(indexes, vectors, domain.name)
        self.parser = Parser(self.dictionary, labels, domain, fields)
        self.relevance = Relevance(self.dictionary, embeddings, self.items)
        self.parse = lru_cache(SETTINGS.cached)(self._parse)
        wishes = min(SETTINGS.cached_wishes, (1 << 32) // (len(indexes[0].stored) + 1))
        self.search = lru_cache(max(wishes, SETTINGS.cached))(self._search)
        self._scores = lru_cache(SETTINGS.cached)(self._find_scores)

    def request(self, wishes: Sequence[Wish], allowed: Array) -> Request:
        """`allowed` tells the items that pass the filters."""
        if not wishes:
            return Request([], np.zeros((0, self.items), np.float32), allowed)
        searches, scores = [*map(self.search, wishes)], self._scores(tuple(wishes))
        # An item's words say little of what it lacks, so such wishes alone cannot choose the leaders.
        is_led = any(wish.wanted for wish in wishes)
        is_wide = [not is_led or s.wish.required or s.phrase.postings <= SETTINGS.few for s in searches]
        widest = cache(lambda search: search.answer(self._affordable(search, scores, allowed)))
        if required := [widest(search) for search in searches if search.wish.required]:
            allowed = allowed & self._meet_required(required)
        gain = np.float32(SETTINGS.met / max(sum(wish.stated for wish in wishes), 1))
        while True:
            known = [widest(search) if wide else None for search, wide in zip(searches, is_wide, strict=True)]
            leaders = () if all(is_wide) else _leaders(_with_verdicts(scores, known, gain), allowed)
            answers = [
                answer or search.answer(leaders) for answer, search in zip(known, searches, strict=True)
            ]
            # Common words may make a rare phrase, whose items are then not among the leaders.
            enough = SETTINGS.enough if len(leaders) == SETTINGS.leaders else 0
            is_lacking = [a.wish.stated and a.wish.wanted and len(a.met) < enough for a in answers]
            if all(wide or not lacks for wide, lacks in zip(is_wide, is_lacking, strict=True)):
                break
            is_wide = [*map(or_, is_wide, is_lacking)]
        scores = _with_verdicts(scores, answers, gain)
        if len(stated := [place for place, wish in enumerate(wishes) if wish.stated]) > 1:
            scores[np.array(stated)[:, None], self.meeting_all(answers)] += SETTINGS.together * gain
        return Request(answers, scores, allowed)

    def meeting_all(self, answers: list[Answer]) -> Array:
        """The items that are known to meet every stated wish."""
        met = [answer.met for answer in answers if answer.wish.stated]
        if len(met) == 1:
            return met[0]
        items = np.sort(np.concatenate(met))
        return items[len(met) - 1 :][items[len(met) - 1 :] == items[: max(len(items) - len(met) + 1, 0)]]

    def can_meet(self, answers: list[Answer], allowed: Array) -> bool:
        """Whether any allowed item may meet all of these stated wishes. It reads more sentences if it can."""
        if allowed[self.meeting_all(answers)].any():
            return True
        for answer in sorted(answers, key=lambda answer: (answer.read is not None, len(answer.met))):
            if answer.read is not None and (count := np.count_nonzero(allowed)):
                items = self._affordable(answer.search, np.zeros((1, self.items), np.float32), allowed)
                if items and len(items) < count:
                    continue
                is_narrow = items or 4 * count < self.items
                answer = answer.search.answer(tuple(allowed.nonzero()[0].tolist()) if is_narrow else None)
            met, allowed = answer.met[allowed.take(answer.met)], np.zeros(self.items, bool)
            allowed[met] = True
        return bool(allowed.any())

    def _affordable(self, search: WishSearch, scores: Array, allowed: Array) -> tuple[int, ...] | None:
        """None if all items can be read for a wish; or else the best allowed ones that can, ascending."""
        if (postings := search.phrase.postings) <= SETTINGS.most:
            return None
        shares = self.relevance.shares
        merit = reduce(np.add, scores, 1e-3 * shares)  # Of equals, the larger have more to say.
        items = _best(merit, allowed, SETTINGS.most_items)
        items = items[(-merit.take(items)).argsort(kind="stable")]
        count = shares.take(items).cumsum().searchsorted(SETTINGS.most / postings)
        return _ascending(items[: max(count, SETTINGS.leaders)])

    def _meet_required(self, answers: list[Answer]) -> Array:
        """Per item: whether it meets all of these wishes, or one of those that "or" joins."""
        groups: list[Array] = []
        for answer in answers:
            groups += [] if answer.wish.alternative and groups else [np.zeros(self.items, bool)]
            groups[-1][answer.met] = True
        return np.logical_and.reduce(groups)

    def _parse(self, text: str, ignored: frozenset[str]) -> Parsed:
        """Less the ignored wishes and contexts. A context takes along the words that only stated it."""
        parsed, domain = self.parser.parse(text), self.parser.domain
        if not ignored:
            return parsed
        gone = domain.context_bits(ignored.intersection(domain.contexts))
        wishes = [
            wish
            for wish in parsed.wishes
            if wish.text not in ignored
            and (wish.stated or not gone & domain.contexts_in(" ".join(wish.words)))
        ]
        return replace(parsed, wishes=wishes, contexts=parsed.contexts & ~gone)

    def _search(self, wish: Wish) -> WishSearch:
        return WishSearch(wish, self.dictionary, self.segments, self.labels)

    def _find_scores(self, wishes: tuple[Wish, ...]) -> Array:
        """Wishes × items, from the words of their reviews, names and details."""
        scores = self.relevance.scores(wishes)
        for row, wish in zip(scores, wishes, strict=True):
            search, sign = self.search(wish), 1 if wish.wanted else -1
            weight = SETTINGS.named if search.phrase.postings else SETTINGS.unreviewed
            if len(search.named) or len(search.listed):
                row[np.concatenate([search.named, search.listed])] += sign * weight
            dear = len(DEAR & {*wish.words}) - len(CHEAP & {*wish.words})
            if dear and len(wish.words) == 1 and self.labels.dearness is not None:
                row += sign * dear * SETTINGS.price * self.labels.dearness
        return scores


def _with_verdicts(scores: Array, answers: Sequence[Answer | None], gain: np.float32) -> Array:
    scores = scores.copy()
    for row, answer in zip(scores, answers, strict=True):
        if answer and answer.wish.stated:
            row[answer.met] = np.maximum(row.take(answer.met), 0) + gain
            if len(denied := answer.denied):
                row[denied] = row.min() - gain  # However much they mention it
    return scores


def _leaders(parts: Array, allowed: Array) -> tuple[int, ...]:
    return _ascending(_best(reduce(np.add, parts), allowed, SETTINGS.leaders))


def _best(scores: Array, allowed: Array, most: int) -> Array:
    """The allowed items with the best scores, in no order."""
    if np.count_nonzero(allowed) == len(allowed):
        return highest(scores, most)
    [items] = allowed.nonzero()
    return items.take(highest(scores.take(items), most))


def _ascending(items: Array) -> tuple[int, ...]:
    """As a wish is read for them. There is at least one."""
    return tuple(sorted(items.tolist())) or (0,)
