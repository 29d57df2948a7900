"""All of an item's quotes on one topic or aspect, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from saywhy import limits
from saywhy.arrays import Array
from saywhy.errors import SaywhyError, UnknownError
from saywhy.explain.quotes import distinct, preferring
from saywhy.explain.wording import Wording, find_topic
from saywhy.index.opinions import COMPLAINT, PRAISE
from saywhy.index.passages import Quote
from saywhy.index.segment import Segment
from saywhy.ranking.query import Id, check_language, check_length, check_whole
from saywhy.ranking.state import ModelState

Side = Literal["for", "against"]
Order = Literal["surest", "latest"]


@dataclass(frozen=True)
class QuoteQuery:
    item: Id
    topic: str | None
    aspect: str | None
    side: Side
    context: str | None
    order: Order
    n: int
    offset: int
    language: str | None

    def __post_init__(self) -> None:
        if (self.topic is None) == (self.aspect is None):
            raise SaywhyError("quotes takes exactly one of a topic and an aspect")
        for name, choices in ("side", get_args(Side)), ("order", get_args(Order)):
            if getattr(self, name) not in choices:
                raise SaywhyError(f"{name} is {' or '.join(choices)}, not {getattr(self, name)!r}")
        check_length(self.n)
        check_whole("offset", self.offset, 0, limits.OFFSET)
        check_language(self.language)


def item_quotes(state: ModelState, query: QuoteQuery) -> list[Quote]:
    """Only quotes that are sure enough to prove a reason, and each text once."""
    wording, columns = Wording.of(state, query.language), []
    for number, (segment, rows) in enumerate(_postings(state, query)):
        postings = segment.opinions.postings
        if query.context is not None:
            rows = rows[postings.contexts[rows] & state.domain.context_bits([query.context]) > 0]
        time = segment.archive.time[postings.review[rows]].astype(np.int64)  # No time is the least.
        columns.append([np.full(len(rows), number), rows, postings.quality[rows], time])
    source, row, quality, time = np.hstack(columns)
    order = np.lexsort((-quality, ~time) if query.order == "latest" else (-quality,)).tolist()
    quotes: Iterator[Quote] = filter(None, (state.segments[source[r]].quote(row.item(r)) for r in order))
    if query.order == "surest":
        quotes = preferring(wording.language, quotes)
    return distinct(quotes, query.offset + query.n)[query.offset :]


def _postings(state: ModelState, query: QuoteQuery) -> Iterator[tuple[Segment, Array]]:
    """Each segment, with the rows of its opinions on the subject and the side."""
    item, side = state.code(query.item), PRAISE if query.side == "for" else COMPLAINT
    topic = None if query.topic is None else find_topic(state, query.topic)
    if topic == -1:
        raise UnknownError(f"unknown topic {query.topic!r}; the model's summary lists them")
    for segment in state.segments:
        index = segment.opinions
        if topic is not None:
            yield segment, np.array(index.postings_of(item, topic, side), int)
        else:
            rows, sides = index.all_postings_of(item, index.postings)
            about = index.postings.aspect[rows] == state.domain.aspect_index(query.aspect or "")
            yield segment, rows[about & (sides == side)]
