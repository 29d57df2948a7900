"""The sentences that surely speak for or against a wish. Only these are counted and quoted."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index.passages import Passage, Quote, quote_of
from saywhy.index.segment import Segment
from saywhy.mining import stances
from saywhy.search import votes
from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import MANY, PRAISE, SUITS
from saywhy.search.matching import Matches, Slot, follow, match, sizes
from saywhy.search.wishes import Praise, Wish
from saywhy.text.glossing import gloss
from saywhy.text.phrases import split


@dataclass(frozen=True)
class Settings:
    least_score: float = 40  # A quote's score is its sentence's quotability × vote², out of 255.
    proof: float = 60  # A claim needs quotes that score this much in all: one good one, or two.
    worst: float = 0.5  # No quote is shown that has less than this share of the best one's score.
    reworded: float = 0.7  # The score falls by this for each word that is not the request's,
    spread: float = 4  # and by half with this many tokens between its words.
    same_praise: float = 1.6  # It rises by this with the request's own praise: "beautiful" for a voice,
    after: int = 5  # also up to this many tokens after it.
    majority: float = 1.5  # A wish is met where so many times as many reviewers speak for it as against.
    long: int = 3  # Words in a phrase that may have substitutes
    telling: float = 0.02  # Beside a word with fewer uses per review, a ubiquitous noun is not looked for.
    suits: int = 3  # The most tokens from "great" to "kids", in "great for the kids"; likewise after "lots"


SETTINGS = Settings()


class _Votes(NamedTuple):
    """A row per sentence that takes a side."""

    item: Array
    is_against: Array
    reviewer: Array  # A number that is the same in every segment
    score: Array  # As a quote; 0 for one that is not sure enough, or must not be shown
    segment: Array
    sentence: Array
    review: Array


class Phrase:
    """A wish as sentences must have it."""

    def __init__(self, wish: Wish, dictionary: Dictionary, segments: Sequence[Segment]) -> None:
        self.wish, self.segments, self.slots = wish, segments, _slots(wish, dictionary)
        self.words = frozenset(word for slot in self.slots for word in slot.words)
        self._table = votes.vote_table(wish, [slot.forms[0] for slot in self.slots], dictionary)
        self.postings = sum(min(sizes(segment.words, self.slots)) for segment in segments)  # To read, in all

    def evidence(self, items: Array | None = None) -> "WishEvidence":
        """That of some ascending items, or of all."""
        later: dict[object, int] = {}
        found = [self._votes(number, items, later) for number in range(len(self.segments))]
        if len(found) == 1:
            return WishEvidence(self, found[0])
        columns = [*map(np.concatenate, zip(*reversed(found), strict=True))]  # The newest come first.
        order = columns[0].argsort(kind="stable")
        return WishEvidence(self, _Votes(*(column.take(order) for column in columns)))

    def _votes(self, number: int, items: Array | None, later: dict[object, int]) -> _Votes:
        index, archive = self.segments[number].words, self.segments[number].archive
        matches = match(index, self.slots, items)
        vote = self._vote(number, matches)
        [rows] = (np.abs(vote) >= votes.COUNTED).nonzero()
        review = index.review_of(matches.sentence.take(rows))
        if np.count_nonzero(kept := archive.kept.take(review)) < len(rows):
            rows, review = rows[kept], review[kept]
        sentence, vote = matches.sentence.take(rows), vote.take(rows)
        score = index.quotability.take(sentence) * vote**2 * SETTINGS.reworded ** matches.reworded.take(rows)
        score /= 1 + matches.spread.take(rows) / SETTINGS.spread
        score *= (np.abs(vote) >= votes.QUOTED) & (score >= SETTINGS.least_score)
        if self.wish.praise == Praise.OF_IT and (
            praise := PRAISE.intersection(self.wish.text.lower().split())
        ):
            is_said = follow(index, sorted(praise), matches, SETTINGS.suits, -SETTINGS.after).take(rows)
            score[is_said & (vote > 0)] *= SETTINGS.same_praise
        user = archive.user.take(review)
        reviewer = np.where(user < 0, ~review, user)  # A review with no user is its own.
        if number:
            reviewer = np.array([self._as_fitted(number, own, later) for own in reviewer.tolist()], np.int64)
        segment = np.array(number).repeat(len(rows))
        return _Votes(archive.item.take(review), vote < 0, reviewer, score, segment, sentence, review)

    def _vote(self, number: int, matches: Matches) -> Array:
        vote = self._table.take(matches.stance + 256 * matches.opposed)
        if self.wish.praise == Praise.FOR_IT:  # That the kids came along does not make it good for them.
            is_sure = follow(self.segments[number].words, SUITS, matches, SETTINGS.suits)
            is_sure |= stances.IS_OPINION.take(matches.stance)
            vote = np.where(is_sure, vote, vote.clip(0, votes.COUNTED))
        if self.wish.many:
            vote = vote * follow(self.segments[number].words, sorted(MANY), matches, SETTINGS.suits)
        # "Hard to master, and easy to learn" takes no side.
        if len(self.slots) == 1 and len(self.words) > 1:
            [torn] = ((vote[1:] * vote[:-1] < 0) & (matches.sentence[1:] == matches.sentence[:-1])).nonzero()
            vote[torn], vote[torn + 1] = 0, 0
        return vote

    def _as_fitted(self, number: int, reviewer: int, later: dict[object, int]) -> int:
        """A later segment's reviewer as the first numbers them, or else as `later` does."""
        users = self.segments[0].archive.users
        name = self.segments[number].archive.users[reviewer] if reviewer >= 0 else None
        known = -1 if name is None else users.find(name)
        return known if known >= 0 else later.setdefault(name or (number, reviewer), len(users) + len(later))


class WishEvidence:
    """The reviewers for and against a wish, for the items that have any. Each counts once for a side."""

    def __init__(self, phrase: Phrase, found: _Votes) -> None:
        self._phrase, self._votes = phrase, found
        is_first = np.empty(len(found.item), bool)
        is_first[:1], is_first[1:] = True, found.item[1:] != found.item[:-1]
        [starts] = is_first.nonzero()
        self.items, cells = found.item.take(starts), 2 * len(starts)
        cell = 2 * is_first.cumsum() - 2 + found.is_against
        pairs = (cell << 33) + found.reviewer + (1 << 32)
        pairs.sort()
        np.not_equal(pairs[1:], pairs[:-1], out=is_first[1:])
        self.counts = np.bincount(pairs[is_first] >> 33, minlength=cells).reshape(-1, 2)  # For, against
        is_proved = np.bincount(cell, found.score, cells) >= SETTINGS.proof
        prevails = self.counts[:, 0] > SETTINGS.majority * self.counts[:, 1]
        # 1 where clearly more speak for it than against, and -1 where not, given a quote; else 0
        self.verdicts = np.where(prevails, is_proved[::2], -1 * is_proved[1::2])
        self._items, self._starts = self.items.data, starts.data  # Quicker than arrays, one at a time
        self._scores = np.where(found.is_against, -found.score, found.score)

    def tally(self, item: int) -> tuple[int, int, int]:
        """An item's verdict, and its numbers of reviewers for and against."""
        if (place := self._place(item)) < 0:
            return 0, 0, 0
        return self.verdicts.item(place), self.counts.item(place, 0), self.counts.item(place, 1)

    def reviewers(self, item: int, favour: bool) -> set[int]:
        rows = self._rows(item)
        return {*self._votes.reviewer[rows][self._votes.is_against[rows] != favour].tolist()}

    def quotes(self, item: int, favour: bool) -> Iterator[Quote]:
        """Those of one side, surest first, and newest first among equals."""
        rows, found, least = self._rows(item), self._votes, 0.0
        scores = self._scores[rows].copy() if favour else -self._scores[rows]
        while len(scores) and (score := scores.item(best := int(scores.argmax()))) > least:
            scores[best], row = 0, rows.start + best
            segment, sentence = self._phrase.segments[found.segment.item(row)], found.sentence.item(row)
            start = segment.words.start.item(sentence)
            passage = Passage(found.review.item(row), start, start + segment.words.length.item(sentence))
            if quote := quote_of(segment.archive, passage):
                least = least or SETTINGS.worst * score
                yield Quote(quote.text, quote.review, quote.date, self._marks(quote.text), quote.language)

    def _place(self, item: int) -> int:
        place = bisect_left(self._items, item)
        return place if place < len(self._items) and self._items[place] == item else -1

    def _rows(self, item: int) -> slice:
        if (place := self._place(item)) < 0:
            return slice(0, 0)
        return slice(self._starts[place], self._starts[place + 1] if place + 1 < len(self._starts) else None)

    def _marks(self, text: str) -> tuple[tuple[int, int], ...]:
        sought, lower = self._phrase.words, text.lower()
        spans = (span for word in sought if word in lower for span in _spans(word, lower))
        if len(lower) == len(text) and (marks := sorted(spans)):
            return tuple(marks)
        tokens = split(text)  # The words have accents, or are in another language.
        words = [token.text for token in tokens]
        if sought.isdisjoint(words):
            words = gloss([token.typed.lower() for token in tokens])[1]
        return tuple((t.start, t.end) for t, word in zip(tokens, words, strict=True) if word in sought)


def _spans(word: str, text: str) -> Iterator[tuple[int, int]]:
    """Where a word stands whole. This takes a fraction of the time of cutting the text into words."""
    end = 0
    while (start := text.find(word, end)) >= 0:
        end = start + len(word)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            yield start, end


def _slots(wish: Wish, dictionary: Dictionary) -> tuple[Slot, ...]:
    """The words that a sentence must have."""
    rates = [dictionary.rate(word) for word in wish.words]
    slots, skipped = [], 0
    for place, (word, gap) in enumerate(zip(wish.words, wish.gaps, strict=True)):
        usage = dictionary.usage(word)
        is_where = gap > 2 and place == len(rates) - 1  # "A fridge in the room"
        if (
            dictionary.is_ubiquitous(word)
            and min(rates) < rates[place]
            and (is_where or 0 < min(rates) < SETTINGS.telling)
        ):
            skipped += gap
        else:
            # "Wifi fast" is said as "the wifi was very fast", and "near beach" as "close to the beach".
            is_predicate = usage.is_quality and place == len(rates) - 1
            gap = max(gap, 3) if is_predicate or wish.words[place - 1] == "near" else gap
            gap = 0 if place and wish.words[place - 1] == "very" else gap + skipped
            slot = dictionary.meaning(word).slot
            slots.append(
                Slot(
                    slot.forms,
                    slot.synonyms,
                    slot.opposites,
                    gap,
                    usage.is_quality and word != "near",
                    usage.is_thing,
                )
            )
            skipped = 0
    if len(slots) == 1 and (usage := dictionary.usage(slots[0].forms[0])).noun + usage.adjective < 0.3:
        return (slots[0]._replace(synonyms=()),)  # A verb's synonyms depend on its object.
    if len(slots) - wish.words.count("very") < SETTINGS.long:
        return tuple(slots)
    return tuple(s._replace(synonyms=s.synonyms + dictionary.substitutes(s.forms[0])) for s in slots)
