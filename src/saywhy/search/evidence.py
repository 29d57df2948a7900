"""The sentences that surely speak for or against a wish. Only these are counted and quoted."""

import heapq
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.index.passages import Quote, quote_of
from saywhy.index.segment import Segment
from saywhy.index.words import SENTENCE_SHIFT
from saywhy.mining import stances
from saywhy.mining.stances import ROLE, SIDE
from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import ACCLAIM
from saywhy.search.matching import Slot, has_any, match
from saywhy.search.wishes import Praise, Wish
from saywhy.text.glossing import gloss
from saywhy.text.phrases import split


@dataclass(frozen=True)
class Settings:
    counted: float = 0.4  # The least vote that counts a reviewer for or against,
    quoted: float = 0.6  # and that makes a sentence a quote,
    least_merit: float = 30  # if it has this much of appeal × vote², out of 255.
    proof: float = 60  # A claim needs quotes with this much in all: one good one, or two.
    reworded: float = 0.7  # Merit falls by this for each word that is not the request's,
    spread: float = 4  # and by half with this many tokens between its words.
    majority: float = 1.5  # A wish is met where so many times as many reviews speak for it as against.
    long: int = 3  # Words in a phrase that may have substitutes
    ubiquitous: float = 1.2  # A noun with this many uses per review goes without saying: "soundproof rooms",
    telling: float = 0.02  # if the wish has a word with fewer than this.


SETTINGS = Settings()
_WORD = re.compile(r"\w+")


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
    preferred: set[str]  # A quote that has one of these is surer: "hotel" for "cheap", "superb" for "good".
    votes: list[_Votes]
    reviews: Array  # (for, against) × items: reviews that take the side
    quotable: Array  # (for, against) × items: whether one of them can be quoted

    @classmethod
    def of(cls, wish: Wish, dictionary: Dictionary, segments: Sequence[Segment], items: int) -> Self:
        slots = slots_of(wish, dictionary)
        table = _vote_table(wish.wanted, wish.praise, any(dictionary.usage(w).is_gloomy for w in wish.words))
        preferred = {*ACCLAIM} if wish.praise == Praise.OF_IT else set()
        if len(slots) > 1 and all(dictionary.usage(word).name < 0.5 for word in wish.words):
            table = table * np.tile(ROLE != stances.NAME, 2)  # "Another Sad Love Song" is a title.
        elif len(slots) == 1:
            word = slots[0].forms[0]
            table = table * np.tile(sense_weights(word, wish, dictionary), 2)
            if wish.wanted and not (wish.article or wish.owned or dictionary.usage(word).is_thing):
                preferred = preferred or dictionary.kinds
                if dictionary.usage(word).noun + dictionary.usage(word).adjective < 0.3:
                    slots = (slots[0]._replace(synonyms=()),)  # A verb's synonyms depend on its object.
                # Alone, a quality is sure only as an opinion: "the puzzles are fair", not "a fair amount".
                table = np.where(np.tile(stances.IS_OPINION, 2), table, table.clip(None, SETTINGS.counted))
        found, reviews, quotable = [], np.zeros((2, items), np.float32), np.zeros((2, items), bool)
        for segment in segments:
            index, matches = segment.words, match(segment.words, slots)
            vote = table.take(matches.stance + 256 * matches.opposed)
            [rows] = (np.abs(vote) >= SETTINGS.counted).nonzero()
            review = index.review_of(matches.sentence.take(rows))
            rows, review = (column[segment.archive.kept.take(review)] for column in (rows, review))
            sentence, vote = matches.sentence.take(rows), vote.take(rows)
            merit = index.appeal.take(sentence) * vote**2 * SETTINGS.reworded ** matches.reworded.take(rows)
            merit /= 1 + matches.spread.take(rows) / SETTINGS.spread
            merit *= (np.abs(vote) >= SETTINGS.quoted) & (merit >= SETTINGS.least_merit)
            found.append(_Votes(segment, sentence, vote, merit))
            for side, taken in enumerate((vote > 0, vote < 0)):
                [own] = taken.nonzero()
                firsts = np.diff(review.take(own), prepend=-1) != 0
                reviews[side] += index.by_item(
                    sentence.take(own) << SENTENCE_SHIFT, firsts.astype(np.float32), items
                )
                quotable[side] |= (
                    index.by_item(sentence.take(own) << SENTENCE_SHIFT, merit.take(own), items)
                    >= SETTINGS.proof
                )
        words = frozenset(word for slot in slots for word in slot.words)
        return cls(words, preferred, found, reviews, quotable)

    @cached_property
    def met(self) -> Array:
        """Per item: whether clearly more reviews speak for the wish than against, with a quote."""
        return self.quotable[0] & (self.reviews[0] > SETTINGS.majority * self.reviews[1])

    @cached_property
    def denied(self) -> Array:
        return self.quotable[1] & (self.reviews[0] <= SETTINGS.majority * self.reviews[1])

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
            review = index.review_of(own[-1].sentence)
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
            if self.preferred:
                merit *= 1 + has_any(votes.segment.words, self.preferred, votes.sentence)
            for row in (-merit).argsort(kind="stable")[: np.count_nonzero(merit)]:
                yield -merit.item(row), votes.sentence.item(row), votes.segment

        # Of equals, the newest comes first.
        for _, sentence, segment in heapq.merge(*map(best_first, reversed(own)), key=lambda entry: entry[0]):
            if quote := quote_of(segment.archive, segment.words.passage(sentence)):
                yield replace(quote, marks=self._marks(quote.text))

    def _marks(self, text: str) -> tuple[tuple[int, int], ...]:
        if marks := tuple(word.span() for word in _WORD.finditer(text) if word[0].lower() in self.words):
            return marks
        tokens = split(text)  # The words have accents, or are in another language.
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
        else:
            # "Wifi fast" is said as "the wifi was very fast", and "near beach" as "close to the beach".
            is_predicate = dictionary.usage(word).adjective > 0.5 and place == len(rates) - 1
            gap = max(gap, 3) if is_predicate or wish.words[place - 1] == "near" else gap
            gap = 0 if place and wish.words[place - 1] == "very" else gap + skipped
            slots.append(dictionary.meaning(word).slot._replace(gap=gap))
            skipped = 0
    if len(slots) - wish.words.count("very") < SETTINGS.long:
        return tuple(slots)
    return tuple(s._replace(synonyms=s.synonyms + dictionary.meaning(s.forms[0]).substitutes) for s in slots)


def sense_weights(word: str, wish: Wish, dictionary: Dictionary) -> Array:
    """By stance: how surely a lone word is used in the sense that the wish has."""
    usage, weights = dictionary.usage(word), np.ones(256, np.float32)
    if usage.name < 0.9 or wish.owned:  # "The Barking Dog" is no dog, but "Louvre" is the Louvre.
        weights[ROLE == stances.NAME] = 0.2
    if usage.adjective > 0.2 and not wish.article:  # "Safe" is not the safe in the room.
        weights[stances.IS_NOUN] = 0.2 if usage.noun > 0.1 else 0.7
    elif 2 * usage.noun > 1 - usage.name or wish.article or wish.owned:
        weights[ROLE == stances.MODIFIER] = 0.5
        weights[ROLE == stances.HEAD] = 0.1 if wish.owned or usage.name > 0.5 else 0.9
        weights[(ROLE == stances.VERB) | (ROLE == stances.ADJECTIVE)] = 0.5
    return weights


@cache
def _vote_table(wanted: bool, praise: Praise, gloomy: bool) -> Array:
    """The vote of each stance, from -1 to 1; and then that of each stance of an opposite word."""

    def by_side(*votes: float) -> Array:
        """For CRITICISED, the five polarities of a word's sentence, PRAISED and CRITICAL."""
        return np.array(votes, np.float32)[SIDE]

    denial = by_side(1, 0.8, 0.7, 0.6, 0, 0, 0, 1)  # "Not quiet", "noisy"
    relief = by_side(0, 0, 0, 0.6, 0.8, 0.9, 1, 0)  # "Not noisy", "no grind"
    if not wanted:
        plain, negated = -by_side(1, 0.8, 0.7, 0.6, 0.4, 0.4, 0.4, 1), relief
    elif praise == Praise.OF_IT:
        plain, negated = by_side(-1, 0, 0, 0, 0.4, 0.5, 1, -1), -by_side(1, 0, 0, 0, 0, 0, 0, 1)
    elif praise == Praise.FOR_IT:
        plain, negated = by_side(-1, 0, 0, 0, 0.5, 0.8, 1, -1), -by_side(1, 0.8, 0.6, 0, 0, 0, 0, 1)
    elif praise == Praise.IGNORED:
        plain, negated = by_side(0.6, 0.4, 0.4, 0.7, 0.8, 0.8, 1, 0.6), -denial
    elif praise == Praise.DENIES:
        gloomy, negated = True, -relief
        # Praise of "bugs" is of their absence, but "small" can be praise in itself.
        plain = (
            by_side(1, 0.8, 0.7, 0.6, 0.4, 0.4, 0, 1) - by_side(0, 0, 0, 0, 0, 0, 0.8, 0) * stances.IS_NOUN
        )
    elif gloomy:
        plain, negated = (
            by_side(-1, 0.5, 0.6, 0.7, 0.8, 0.8, 1, 0.7),
            -by_side(1, 0.8, 0.8, 0.7, 0.7, 0.7, 0.7, 1),
        )
    else:
        plain, negated = by_side(-1, 0, 0, 0.6, 0.7, 0.8, 1, 0), -denial
    # The opposite of what is wanted is a complaint, unless the wish is for what others complain of.
    opposite, not_opposite = (relief, denial) if gloomy else (denial, relief)
    sign = 1 if wanted else -1
    rows = (plain, negated), (-sign * opposite, sign * not_opposite)
    return np.concatenate([np.where(stances.IS_NEGATED, no, yes) * ~stances.IS_DOUBTFUL for yes, no in rows])
