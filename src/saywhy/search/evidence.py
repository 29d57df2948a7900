"""The sentences that surely speak for or against a wish. Only these are counted and quoted."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.index.passages import Quote, quote_of
from saywhy.index.segment import Segment
from saywhy.mining import stances
from saywhy.mining.stances import ROLE, SIDE
from saywhy.search.dictionary import Dictionary
from saywhy.search.matching import Slot, match
from saywhy.search.wishes import Wish
from saywhy.text.glossing import gloss
from saywhy.text.phrases import split


@dataclass(frozen=True)
class Settings:
    counted: float = 0.4  # The least vote that counts a reviewer for or against,
    quoted: float = 0.6  # and that makes a sentence a quote.
    gloomy: float = -0.1  # A word with a lower valence darkens its sentences by itself, as "scary" does.
    ubiquitous: float = 0.5  # A noun with this many uses per review goes without saying: "soundproof rooms",
    telling: float = 0.02  # if the wish has a word with fewer than this.


SETTINGS = Settings()


class Tally(NamedTuple):
    """What one item's reviewers say of a wish. Quotes come surest first, and are made when asked for."""

    favour: set[object]  # Reviewers
    against: set[object]
    quotes: Callable[[bool], Iterator[Quote]]  # Those for it, given True, or those against


class _Votes(NamedTuple):
    """The sentences of one segment that take a side, in ascending order."""

    segment: Segment
    sentence: Array
    vote: Array  # From -1 to 1
    merit: Array  # As a quote; 0 for one that is not sure enough, or must not be shown


@dataclass(frozen=True)
class WishEvidence:
    words: frozenset[str]  # To mark in quotes
    votes: list[_Votes]
    reviews: Array  # (for, against) × items: reviews that take the side
    quotable: Array  # (for, against) × items: whether one of them can be quoted

    @classmethod
    def of(cls, wish: Wish, dictionary: Dictionary, segments: Sequence[Segment], items: int) -> Self:
        slots = slots_of(wish, dictionary)
        table = _vote_table(wish.wanted, wish.praised, is_gloomy(wish.words, dictionary))
        if len(slots) == 1:
            table = table * sense_weights(slots[0].same[0], wish, dictionary)
        found, reviews, quotable = [], np.zeros((2, items), np.float32), np.zeros((2, items), bool)
        for segment in segments:
            index, matches = segment.words, match(segment.words, slots)
            vote = table.take(matches.stance + 256 * matches.opposed)
            [rows] = (np.abs(vote) >= SETTINGS.counted).nonzero()
            review = index.review.take(matches.sentence.take(rows))
            rows, review = (column[segment.archive.kept.take(review)] for column in (rows, review))
            sentence, vote = matches.sentence.take(rows), vote.take(rows)
            merit = index.appeal.take(sentence) * vote**2 * (np.abs(vote) >= SETTINGS.quoted)
            merit /= 1 + matches.spread.take(rows) / np.float32(4)
            found.append(_Votes(segment, sentence, vote, merit))
            for side, taken in enumerate((vote > 0, vote < 0)):
                [own] = taken.nonzero()
                firsts = np.diff(review.take(own), prepend=-1) != 0
                reviews[side] += index.by_item(sentence.take(own), firsts.astype(np.float32), items)
                quotable[side] |= index.by_item(sentence.take(own), merit.take(own), items) > 0
        return cls(
            frozenset(word for slot in slots for word in slot.same + slot.opposite), found, reviews, quotable
        )

    @cached_property
    def met(self) -> Array:
        """Per item: whether more reviews speak for the wish than against it, and one can be quoted."""
        return self.quotable[0] & (self.reviews[0] > self.reviews[1])

    @cached_property
    def denied(self) -> Array:
        return self.quotable[1] & (self.reviews[1] > self.reviews[0])

    def tally(self, item: int) -> Tally:
        """A reviewer counts once for a side, however often they take it."""
        reviewers: tuple[set[object], set[object]] = set(), set()
        own = []
        for number, votes in enumerate(self.votes):
            index, archive = votes.segment.words, votes.segment.archive
            if item + 1 >= len(index.item_sentences):
                continue
            rows = slice(*votes.sentence.searchsorted(index.item_sentences[item : item + 2]).tolist())
            own.append(_Votes(votes.segment, *(column[rows] for column in votes[1:])))
            review = index.review.take(own[-1].sentence)
            user = archive.user.take(review)
            who = np.where(user < 0, -1 - review, user)
            for side, taken in zip(reviewers, (own[-1].vote > 0, own[-1].vote < 0), strict=True):
                side.update(self._identities(number, who[taken].tolist()))
        return Tally(*reviewers, partial(self._quotes, own))

    def _identities(self, number: int, users: list[int]) -> list[object]:
        """Users as the first segment numbers them, or else by id. A review with no user is its own."""
        if not number:
            return [*users]
        names, fitted = (self.votes[n].segment.archive.users for n in (number, 0))
        known = {user: fitted.find(names[user]) for user in users if user >= 0}
        return [
            (number, user) if user < 0 else known[user] if known[user] >= 0 else names[user] for user in users
        ]

    def _quotes(self, own: list[_Votes], favour: bool) -> Iterator[Quote]:
        def best_first(votes: _Votes) -> Iterator[tuple[float, int, Segment]]:
            merit = votes.merit * ((votes.vote > 0) == favour)
            for row in (-merit).argsort(kind="stable")[: np.count_nonzero(merit)]:
                yield -merit.item(row), votes.sentence.item(row), votes.segment

        # Of equals, the newest comes first.
        for _, sentence, segment in heapq.merge(*map(best_first, reversed(own)), key=lambda entry: entry[0]):
            if quote := quote_of(segment.archive, segment.words.passage(sentence)):
                yield replace(quote, marks=self._marks(quote.text))

    def _marks(self, text: str) -> tuple[tuple[int, int], ...]:
        tokens = split(text)
        words = [token.text for token in tokens]
        if self.words.isdisjoint(words):
            words = gloss([token.typed.lower() for token in tokens])[1]
        return tuple((t.start, t.end) for t, word in zip(tokens, words, strict=True) if word in self.words)


def slots_of(wish: Wish, dictionary: Dictionary) -> tuple[Slot, ...]:
    """The words that a sentence must have."""
    rates = [dictionary.rate(word) for word in wish.words]
    slots, skipped = [], 0
    for place, (word, gap, rate) in enumerate(zip(wish.words, wish.gaps, rates, strict=True)):
        understood = rate >= SETTINGS.ubiquitous and dictionary.usage(word).noun > 0.5
        if understood and 0 < min(rates) < SETTINGS.telling:
            skipped += gap
        else:  # "Wifi fast" is said as "the wifi was very fast".
            predicate = gap == 1 and dictionary.usage(word).adjective > 0.5 and place == len(rates) - 1
            slots.append(dictionary.meaning(word).slot._replace(gap=gap + skipped + predicate))
            skipped = 0
    return tuple(slots)


def is_gloomy(words: Sequence[str], dictionary: Dictionary) -> bool:
    return min(dictionary.usage(word).valence for word in words) < SETTINGS.gloomy


def sense_weights(word: str, wish: Wish, dictionary: Dictionary) -> Array:
    """By stance, and again for opposites: how surely a lone word is used in the sense that the wish has."""
    usage, weights = dictionary.usage(word), np.ones(256, np.float32)
    if usage.name < 0.7 or wish.owned:  # "The Barking Dog" is no dog, but "Louvre" is the Louvre.
        weights[ROLE == stances.NAME] = 0.2
    if usage.adjective > 0.2 and not wish.article:  # "Safe" is not the safe in the room.
        weights[stances.IS_NOUN] = 0.2 if usage.noun > 0.1 else 0.7
    elif 2 * usage.noun > 1 - usage.name or wish.article or wish.owned:
        weights[ROLE == stances.MODIFIER] = 0.5
        weights[ROLE == stances.HEAD] = 0.1 if wish.owned else 0.9
        weights[(ROLE == stances.VERB) | (ROLE == stances.ADJECTIVE)] = 0.5
    return np.tile(weights, 2)


@cache
def _vote_table(wanted: bool, praised: bool, gloomy: bool) -> Array:
    """The vote of each stance, from -1 to 1; and then that of each stance of an opposite word."""

    def by_side(*votes: float) -> Array:
        """From CRITICISED, through five polarities of a sentence with no opinion on the word, to PRAISED."""
        return np.array([*votes, 0], np.float32)[SIDE]

    denial = by_side(1, 0.8, 0.7, 0.6, 0, 0, 0)  # "Not quiet", "noisy"
    relief = by_side(0, 0, 0, 0.6, 0.8, 0.9, 1)  # "Not noisy", "no grind"
    if not wanted:
        plain, negated = -by_side(1, 0.8, 0.7, 0.6, 0.4, 0.4, 0.4), relief
    elif praised:
        plain, negated = by_side(-1, 0, 0, 0, 0.4, 0.5, 1), -by_side(1, 0, 0, 0, 0, 0, 0)
    elif gloomy:
        plain, negated = by_side(0.7, 0.6, 0.6, 0.7, 0.8, 0.8, 1), -by_side(1, 0.8, 0.8, 0.7, 0.7, 0.7, 0.7)
    else:
        plain, negated = by_side(-1, 0, 0, 0.6, 0.7, 0.8, 1), -denial
    # The opposite of what is wanted is a complaint, unless the wish is for what others complain of.
    opposite, not_opposite = (relief, denial) if gloomy else (denial, relief)
    sign = 1 if wanted else -1
    rows = (plain, negated), (-sign * opposite, sign * not_opposite)
    return np.concatenate([np.where(stances.IS_NEGATED, no, yes) * ~stances.IS_DOUBTFUL for yes, no in rows])
