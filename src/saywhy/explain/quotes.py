"""Finding quotes in every segment of a model."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat

from saywhy.index.opinions import ANY
from saywhy.index.passages import Quote
from saywhy.index.quote_scores import CONVINCING
from saywhy.index.segment import Segment
from saywhy.ranking.state import ModelState

PASSED_OVER = 24  # Better quotes, at most, for one in the visitor's language


def topic_quotes(
    segments: Sequence[Segment], item: int, topic: int, side: int, context: int = ANY, least: int = CONVINCING
) -> Iterator[Quote]:
    """The quotes that prove praise or a complaint, best first. A sentence may come more than once."""
    if len(segments) == 1:
        return filter(None, map(segments[0].quote, _rows(segments[0], item, topic, side, context, least)))
    found = (zip(repeat(s), _rows(s, item, topic, side, context, least)) for s in segments)
    merged = heapq.merge(*found, key=lambda at: -at[0].opinions.postings.quality.item(at[1]))
    return filter(None, (segment.quote(row) for segment, row in merged))


def _rows(segment: Segment, item: int, topic: int, side: int, context: int, least: int) -> Iterator[int]:
    quality, contexts = segment.opinions.postings.quality.data, segment.opinions.postings.contexts.data
    for row in segment.opinions.postings_of(item, topic, side):
        if quality[row] < least:
            return
        if context == ANY or contexts[row] >> context & 1:
            yield row


def preferring(language: str, quotes: Iterable[Quote]) -> Iterator[Quote]:
    """The same quotes, with those in this language moved ahead of the few before them that are not."""
    others: list[Quote] = []
    for quote in quotes:
        if quote.language == language:
            yield quote
        else:
            others.append(quote)
        if len(others) == PASSED_OVER:
            yield from others
            others.clear()
    yield from others


def readable(state: ModelState, language: str, quotes: Iterable[Quote]) -> Iterator[Quote]:
    """Only the quotes in this language if it is that of most reviews, and otherwise those first."""
    if language == state.fitted.language:
        return (quote for quote in islice(quotes, 4 * PASSED_OVER) if quote.language == language)
    return preferring(language, quotes)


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
