"""A request in words, as parts of every item's score and the reasons for them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from saywhy.arrays import Array
from saywhy.data import Catalog
from saywhy.mining.domain import Domain
from saywhy.mining.evidence import Vocabulary
from saywhy.ranking.results import Draft, Quote, Reason
from saywhy.ranking.shelf import Shelf, quote_of
from saywhy.ranking.words.dictionary import CACHED, Dictionary
from saywhy.ranking.words.index import WordIndex
from saywhy.ranking.words.labels import Labels
from saywhy.ranking.words.reader import MOST_WISHES, Reader, Reading
from saywhy.ranking.words.support import Support, Tally
from saywhy.ranking.words.syntax import WORD
from saywhy.ranking.words.thesaurus import MEANINGS
from saywhy.ranking.words.wishes import Wish

STRENGTH = 4.0  # An item that leads on a wish gains this many spreads of the method's scores.
_TAIL = 2.0  # The best of those scores counts as at most this many spreads above their mean.
TOGETHER = 0.6  # How much more its gains count when an item meets every wish
CARE = 1.5  # For an aspect that the request names
FALLBACK = 0.3  # The share of a phrase's score that its core gives: "on the beach" is near it too.
LABEL_WEIGHTS = 0.15, 1.0  # What a wish's words in a name or attribute give with many reviews, and with none
PRICE_WEIGHT = 0.5
_CHEAP, _DEAR = MEANINGS["cheap"]
_WORD = re.compile(WORD)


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
    shelf: Shelf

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

    def describer(self, items: Array) -> Callable[[int, int], Draft]:
        """For a wish and one of these items, which are looked up together."""
        tallies = [answer.tallies(items) for answer in self.answers]
        return lambda part, item: self._describe(self.answers[part], item, tallies[part].get(item))

    def _describe(self, answer: Answer, item: int, tally: Tally | None) -> Draft:
        said = f'"{answer.wish.label}"'
        if tally and (tally.favour or tally.against):
            kind = "request" if tally.favour >= tally.against else "drawback"
            quotes = (quote_of(self.shelf.archive, passage) for passage in tally.passages)
            marked = (Quote(q.text, q.review, q.date, _whole_words(q)) for q in quotes if q)
            return Reason(kind, f"{said}: {_in_words(tally)}", 0, []), marked
        verdict = "no review speaks for or against it"
        if item in answer.labelled:
            verdict = (
                "its name or details say otherwise" if answer.wish.unwanted else "in its name or details"
            )
        return Reason("request", f"{said}: {verdict}", 0, []), ()


def _whole_words(quote: Quote) -> tuple[tuple[int, int], ...]:
    return tuple(word.span() for start, _ in quote.marks if (word := _WORD.match(quote.text, start)))


class Requests:
    """Answers requests from the fitted reviews, and from a catalogue that may have grown since."""

    def __init__(
        self, index: WordIndex, vocabulary: Vocabulary, domain: Domain, catalog: Catalog, shelf: Shelf
    ) -> None:
        self.index, self.domain, self.shelf, self.labels = index, domain, shelf, Labels(catalog)
        self.reviews = np.zeros(len(catalog), np.float32)
        self.reviews[: len(index.item_reviews)] = index.item_reviews
        self.dictionary = Dictionary(index, vocabulary)
        self.reader = Reader(self.dictionary, self.labels, domain)
        self._answer = lru_cache(CACHED)(self._find_answer)

    def read(self, text: str) -> Request:
        reading = self.reader.read(text)
        return Request(reading, [*self._notices(reading)], [*map(self._answer, reading.wishes)], self.shelf)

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


def _in_words(tally: Tally) -> str:
    favour, against, total, _ = tally
    if total == 1:
        return f"its one review speaks {'for' if favour else 'against'} it"
    (most, side), (rest, other) = sorted([(favour, "for"), (against, "against")], reverse=True)
    dissent = f", and {rest:,} {other}" if rest else ""
    return f"{most:,} of {total:,} reviews speak{'s' * (most == 1)} {side} it{dissent}"
