"""Finding quotes and counts in every segment of a model."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from saywhy.arrays import Array
from saywhy.index.opinions import ANY
from saywhy.index.passages import Quote
from saywhy.index.quote_scores import CONVINCING
from saywhy.index.segment import Segment
from saywhy.ranking.state import ModelState

PASSED_OVER = 24  # Better quotes, at most, for one in the visitor's language


def topic_counts(segments: Sequence[Segment], items: Array, topics: int, contexts: Array) -> Array:
    """(PRAISE, COMPLAINT, RECENT_COMPLAINT) × items × topics, in reviewers. Each item has its own context."""
    counts = np.zeros((3, len(items), topics + 1), np.float32)  # The last takes topic -1.
    for segment in segments:
        rows, place, topic = segment.opinions.cells_of(items, contexts[:, None])
        counts[:, place, topic] += segment.opinions.counts[rows].T
    return counts[..., :-1]


def topic_quotes(
    segments: Sequence[Segment], item: int, topic: int, side: int, context: int = ANY, least: int = CONVINCING
) -> Iterator[Quote]:
    """The quotes that prove praise or a complaint, best first. A sentence may come more than once."""

    def found(segment: Segment) -> Iterator[tuple[int, int, Segment]]:
        postings, rows = segment.opinions.postings, segment.opinions.postings_of(item, topic, side)
        within: Iterable[int] = rows
        if context != ANY:
            within = (
                rows.start + (postings.contexts[rows.start : rows.stop] & 1 << context).nonzero()[0]
            ).tolist()
        for row in within:
            if (quality := postings.quality.item(row)) < least:
                return
            yield -quality, row, segment

    merged = (
        found(segments[0]) if len(segments) == 1 else heapq.merge(*map(found, segments), key=lambda f: f[0])
    )
    return (quote for _, row, segment in merged if (quote := segment.quote(row)))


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
