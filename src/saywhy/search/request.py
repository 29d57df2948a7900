"""Answer a request in words: what each item's reviews and details say of each wish, and its scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.segment import Segment
from saywhy.index.word_vectors import WordVectors
from saywhy.mining.domain import Domain
from saywhy.search.dictionary import Dictionary
from saywhy.search.evidence import Tally, WishEvidence, slots_of
from saywhy.search.grammar import CHEAP, DEAR
from saywhy.search.labels import Labels
from saywhy.search.parser import Parsed, Parser
from saywhy.search.relevance import Relevance
from saywhy.search.wishes import Praise, Wish


@dataclass(frozen=True)
class Settings:
    strength: float = 10  # A leading item gains this many spreads of the method's scores.
    tail: float = 2  # The best of those scores counts as at most this many spreads above their mean.
    named: float = 0.1  # What a wish's words in an item's name add, where a leading item scores 1;
    unreviewed: float = 1  # and what they add in its name or details, if no review has them.
    price: float = 0.25  # What the lowest price adds to "cheap"
    cached: int = 32


SETTINGS = Settings()


@dataclass(frozen=True)
class Answer:
    """What is known of one wish."""

    wish: Wish
    evidence: WishEvidence
    listed: Array  # The items whose details have its words
    named: Array  # The items whose names have them
    met: Array  # bool per item
    is_thing: bool  # Whether it asks only that something be there: "a balcony"

    @property
    def verdicts(self) -> Array:
        """Per item: 1 if it meets the wish, -1 if reviews deny that, and else 0."""
        return (self.met.astype(np.float32) - self.evidence.denied) * self.wish.stated


@dataclass(frozen=True)
class Request:
    parsed: Parsed
    answers: list[Answer]
    scores: Array  # Wishes × items

    @property
    def allowed(self) -> Array | bool:
        """Per item: whether it meets every required wish, or one of those that "or" joins."""
        groups: list[Array] = []
        for answer in self.answers:
            if answer.wish.required and answer.wish.alternative and groups:
                groups[-1] = groups[-1] | answer.met
            elif answer.wish.required:
                groups.append(answer.met)
        return np.logical_and.reduce(groups) if groups else True

    def unmet(self, item: int) -> list[str]:
        return [answer.wish.text for answer in self.answers if answer.wish.stated and not answer.met[item]]

    def parts(self, scores: Array) -> Array:
        """Wishes × items, on the scale of a method's scores."""
        # Counts such as popularity have a long tail, whose end a wish must be able to outweigh.
        spread = max(scores.std(), (scores.max() - scores.mean()) / SETTINGS.tail) or 1
        return SETTINGS.strength * spread * self.scores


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
        self.dictionary = Dictionary([segment.words for segment in segments], vectors, domain.name)
        self.parser = Parser(self.dictionary, labels, domain, fields)
        self.relevance = Relevance(self.dictionary, embeddings, self.items)
        self.request = lru_cache(SETTINGS.cached)(self._request)
        self._answer = lru_cache(SETTINGS.cached)(self._find_answer)

    def ask(self, item: int, question: str) -> tuple[str | None, list[tuple[Answer, Tally, bool]]]:
        """A question's language, and what one item's reviewers say of each wish, or else of its subject.

        The flag tells whether they answer the question: to mention a pool is not to say that it is heated.
        """
        language, wishes = self.parser.parse_question(question)
        found = []
        for whole, *subject in wishes:
            for wish in whole, *subject:
                answer = self._answer(wish)
                tally = answer.evidence.tally(item)
                is_told = bool(tally.favour or tally.against)
                if wish is whole or is_told:
                    is_quality = (
                        wish.praise == Praise.DENIES or self.dictionary.usage(wish.words[0]).adjective > 0.5
                    )
                    found.append((answer, tally, wish is whole or is_quality))
                if is_told:
                    break
        return language, found

    def _request(self, text: str, ignored: frozenset[str] = frozenset()) -> Request:
        parsed = self._without(self.parser.parse(text), ignored)
        answers = [*map(self._answer, parsed.wishes)]
        if not answers:
            return Request(parsed, [], np.zeros((0, self.items), np.float32))
        met = [answer.verdicts for answer in answers]
        scores = self.relevance.scores(parsed.wishes, [answer.evidence.reviews for answer in answers], met)
        for row, answer in zip(scores, answers, strict=True):
            self._add_labels(row, answer)
        return Request(parsed, answers, scores)

    def _without(self, parsed: Parsed, ignored: frozenset[str]) -> Parsed:
        """Less these wishes and contexts. A context takes along the words that only stated it."""
        domain = self.parser.domain
        gone = domain.context_bits(ignored.intersection(domain.contexts))
        wishes = [
            wish
            for wish in parsed.wishes
            if wish.text not in ignored
            and (wish.stated or not gone & domain.contexts_in(" ".join(wish.words)))
        ]
        return replace(parsed, wishes=wishes, contexts=parsed.contexts & ~gone)

    def _find_answer(self, wish: Wish) -> Answer:
        evidence = WishEvidence.of(wish, self.dictionary, self.segments, self.items)
        words = [slot.same for slot in slots_of(wish, self.dictionary)]
        listed, named, met = self.labels.listing(words), self.labels.naming(words), evidence.met.copy()
        if (
            wish.wanted and wish.praise != Praise.OF_IT
        ):  # An amenity is there, unless reviewers say otherwise.
            met[listed] |= evidence.reviews[1, listed] <= evidence.reviews[0, listed]
        plain = (
            wish.wanted
            and wish.praise in (Praise.NONE, Praise.IGNORED)
            and wish.text.lower() == " ".join(wish.words)
        )
        is_thing = plain and all(self.dictionary.usage(word).is_thing for word in wish.words)
        return Answer(wish, evidence, listed, named, met, is_thing)

    def _add_labels(self, scores: Array, answer: Answer) -> None:
        wish, sign = answer.wish, 1 if answer.wish.wanted else -1
        weight = SETTINGS.named if answer.evidence.reviews.any() else SETTINGS.unreviewed
        scores[np.union1d(answer.named, answer.listed)] += sign * weight
        if (dear := len(DEAR & {*wish.words}) - len(CHEAP & {*wish.words})) and len(wish.words) == 1:
            scores += (
                0 if self.labels.dearness is None else sign * dear * SETTINGS.price * self.labels.dearness
            )
