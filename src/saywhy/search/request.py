"""A request in words, as parts of every item's score."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from saywhy.arrays import Array
from saywhy.data import Catalog
from saywhy.index.words import WordIndex
from saywhy.mining.domain import Domain
from saywhy.mining.evidence import Vocabulary
from saywhy.search.dictionary import CACHED, Dictionary
from saywhy.search.labels import Labels
from saywhy.search.reader import MOST_WISHES, Reader, Reading
from saywhy.search.support import Support, Tally
from saywhy.search.thesaurus import MEANINGS
from saywhy.search.wishes import Wish

STRENGTH = 4.0  # An item that leads on a wish gains this many spreads of the method's scores.
_TAIL = 2.0  # The best of those scores counts as at most this many spreads above their mean.
TOGETHER = 0.6  # How much more its gains count when an item meets every wish
CARE = 1.5  # For an aspect that the request names
FALLBACK = 0.3  # The share of a phrase's score that its core gives: "on the beach" is near it too.
LABEL_WEIGHTS = 0.15, 1.0  # What a wish's words in a name or attribute give with many reviews, and with none
PRICE_WEIGHT = 0.5
_CHEAP, _DEAR = MEANINGS["cheap"]


@dataclass(frozen=True)
class Answer:
    """What is known about one wish."""

    wish: Wish
    scores: Array  # Per item of the catalogue
    support: Support | None
    labelled: Array  # The items whose names or attributes have its words

    def tallies(self, items: Array) -> dict[int, Tally]:
        """For those that were fitted."""
        if self.support is None:
            return {}
        fitted = items[items < len(self.support.bounds) - 1]
        return dict(zip(fitted.tolist(), self.support.tallies(fitted), strict=True))


@dataclass(frozen=True)
class Request:
    reading: Reading
    notices: list[str]
    answers: list[Answer]

    def parts(self, scores: Array) -> Array:
        """Wishes × items, on the scale of a method's scores."""
        # Counts such as popularity have a long tail, whose end a wish must be able to outweigh.
        spread = max(scores.std(), (scores.max() - scores.mean()) / _TAIL) or 1
        parts = np.array([answer.scores for answer in self.answers])
        wanted = [not answer.wish.unwanted for answer in self.answers]
        if len(parts) > 1 and any(wanted):
            # A request is one thing: what an item gains grows with the wish that it meets least.
            met = (parts[wanted].min(axis=0) / (STRENGTH / 4)).clip(0, 1)
            parts += np.maximum(parts, 0) * (TOGETHER * met)
        return spread * parts


class Requests:
    """Answers requests from the fitted reviews, and from a catalogue that may have grown since."""

    def __init__(self, index: WordIndex, vocabulary: Vocabulary, domain: Domain, catalog: Catalog) -> None:
        self.index, self.domain, self.labels = index, domain, Labels(catalog)
        self.reviews = np.zeros(len(catalog), np.float32)
        self.reviews[: len(index.item_reviews)] = index.item_reviews
        self.dictionary = Dictionary(index, vocabulary)
        self.reader = Reader(self.dictionary, self.labels, domain)
        self._answer = lru_cache(CACHED)(self._find_answer)

    def read(self, text: str) -> Request:
        reading = self.reader.read(text)
        return Request(reading, [*self._notices(reading)], [*map(self._answer, reading.wishes)])

    def _find_answer(self, wish: Wish) -> Answer:
        scores, support = np.zeros(len(self.reviews), np.float32), None
        sign = -1 if wish.unwanted else 1
        if wish.senses:
            support = Support.of(self.index, self.dictionary.match(wish.senses), wish)
            said = support.scores()
            if wish.core:
                alone = Support.of(self.index, self.dictionary.match((wish.core,)), wish)
                said += FALLBACK * (alone.scores() - said)
            scores[: len(said)] = said
        labelled = self.labels.items(wish.stems)
        least, most = LABEL_WEIGHTS
        scores[labelled] += sign * (least + (most - least) / (1 + bool(support) * self.reviews[labelled]))
        if self.labels.price is not None and len(wish.stems) == 1 and wish.stems[0] in _CHEAP + _DEAR:
            scores += PRICE_WEIGHT * self.labels.dearness * (sign if wish.stems[0] in _DEAR else -sign)
        return Answer(wish, STRENGTH * wish.weight * scores, support, labelled)

    def _notices(self, reading: Reading) -> Iterator[str]:
        understood = {
            "context": self.domain.context_names(reading.contexts),
            "care about": [self.domain.aspects[aspect] for aspect in reading.aspects],
            "where": [field + "|".join(values) for field, values in reading.conditions.items()],
            "wishes": [f'"{wish.label}"' for wish in reading.wishes],
        }
        if any(understood.values()):
            kinds = (f"{kind} {', '.join(names)}" for kind, names in understood.items() if names)
            yield f"Read the request as: {'; '.join(kinds)}."
        else:
            yield "Found nothing to look for in the request, so the list does not depend on it."
        if reading.unknown:
            yield f"Too few reviews, or none, have these words: {', '.join(reading.unknown)}."
        if reading.cut_short:
            yield f"Only the request's first {MOST_WISHES} wishes count."
