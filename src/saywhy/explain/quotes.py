"""Finding quotes in every segment of a model."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from saywhy.index.opinions import ANY
from saywhy.index.passages import Quote
from saywhy.index.quote_scores import CONVINCING
from saywhy.index.segment import Segment
from saywhy.ranking.state import ModelState
from saywhy.text.language import LANGUAGES

PASSED_OVER = 24  # Better quotes, at most, for one in the visitor's language


class Posting(NamedTuple):
    """A quote whose text has not been read, which is most of its cost."""

    quality: int
    language: str
    segment: Segment
    row: int


Said = TypeVar("Said", Quote, Posting)


def topic_postings(
    segments: Sequence[Segment], item: int, topic: int, side: int, context: int = ANY, least: int = CONVINCING
) -> Iterator[Posting]:
    """Those that prove praise or a complaint, best first. A sentence may come more than once."""

    def found(segment: Segment) -> Iterator[Posting]:
        postings, languages = segment.opinions.postings, segment.archive.language
        for row in segment.opinions.postings_of(item, topic, side):
            if context == ANY or postings.contexts.item(row) >> context & 1:
                if (quality := postings.quality.item(row)) < least:
                    return
                yield Posting(quality, LANGUAGES[languages.item(postings.review.item(row))], segment, row)

    if len(segments) == 1:
        return found(segments[0])
    return heapq.merge(*map(found, segments), key=lambda posting: -posting.quality)


def read(postings: Iterable[Posting]) -> Iterator[Quote]:
    """Their quotes, but for those that were erased or withheld."""
    return (quote for _, _, segment, row in postings if (quote := segment.quote(row)))


def preferring(language: str, quotes: Iterable[Said]) -> Iterator[Said]:
    """The same quotes, with those in this language moved ahead of the few before them that are not."""
    others: list[Said] = []
    for quote in quotes:
        if quote.language == language:
            yield quote
        else:
            others.append(quote)
        if len(others) == PASSED_OVER:
            yield from others
            others.clear()
    yield from others


def readable(state: ModelState, language: str, postings: Iterable[Posting]) -> Iterator[Posting]:
    """Only those in this language if it is that of most reviews, and otherwise those first."""
    if language == state.fitted.language:
        return (posting for posting in postings if posting.language == language)
    return preferring(language, postings)


def distinct(quotes: Iterable[Quote], most: int, seen: set[str] | None = None) -> list[Quote]:
    """The first few quotes whose text is new. They are added to `seen`."""
    seen, chosen = set() if seen is None else seen, list[Quote]()
    for quote in quotes if most else ():
        if quote.text not in seen:
            seen.add(quote.text)
            chosen.append(quote)
            if len(chosen) == most:
                break
    return chosen
