"""What reviewers say of one item: its pros and cons by topic, and their verdicts on each aspect."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np

from saywhy.explain.highlights import candidates, topic_worth
from saywhy.explain.notebook import Displayed
from saywhy.explain.quotes import distinct, read, readable, topic_postings
from saywhy.explain.wording import Wording
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.index.passages import Quote
from saywhy.index.topic_worth import TopicWorth
from saywhy.ranking.query import Id, check_language
from saywhy.ranking.state import ModelState

MOST_POINTS = 8  # On each side
READ_FOR_EACH = 20  # Quotes read for one shown, at most. Thousands of reviews may say just "Great service".


@dataclass(frozen=True)
class Point:
    topic: str
    positive: int  # Reviewers
    negative: int
    quotes: list[Quote]


@dataclass(frozen=True)
class Verdict:
    aspect: str
    context: str | None  # None for all contexts together
    positive: int  # Opinions
    negative: int
    praise: list[Quote]
    complaints: list[Quote]


@dataclass(frozen=True)
class ItemProfile(Displayed):
    item: str
    name: str
    attributes: dict[str, Any]
    reviews: int
    rating: float | None  # The mean, in stars
    pros: list[Point]  # The most telling first
    cons: list[Point]
    verdicts: list[Verdict]


def item_profile(
    state: ModelState, id: Id, most_quotes: int, context: str | None = None, language: str | None = None
) -> ItemProfile:
    """With a context, the pros and cons are those of its reviewers."""
    check_language(language)
    item, catalog, wording = state.code(id), state.catalog, Wording.of(state, language)
    within = ANY if context is None else state.domain.context_bits([context]).bit_length() - 1
    points = topic_worth(state, np.array([item]), within)
    return ItemProfile(
        item=catalog.ids[item],
        name=catalog.names[item],
        attributes=catalog.attributes(item),
        reviews=state.ratings.reviews.item(item),
        rating=state.ratings.rating(item),
        pros=_points(state, wording, item, points, PRAISE, within, most_quotes),
        cons=_points(state, wording, item, points, COMPLAINT, within, most_quotes),
        verdicts=_verdicts(state, item, most_quotes),
    )


def _points(
    state: ModelState, wording: Wording, item: int, points: TopicWorth, side: int, context: int, most: int
) -> list[Point]:
    """Only a topic that has a convincing quote is told, and one of each family."""
    worth, found = points.weakness if side == COMPLAINT else points.strength, dict[int, Point]()
    quoted: set[str] = set()
    for option in candidates(points, worth, side, most=3 * MOST_POINTS)[0]:
        if option.family in found or len(found) == MOST_POINTS:
            continue
        proofs = topic_postings(state.segments, item, option.topic, side, context, option.least_quality)
        if quotes := _first(read(readable(state, wording.language, proofs)), max(most, 1), quoted):
            name = wording.name(state.fitted.miner.topics[option.topic], side == PRAISE)
            found[option.family] = Point(name, option.praise, option.complaints, quotes[:most])
    return [*found.values()]


def _first(quotes: Iterable[Quote], most: int, seen: set[str] | None = None) -> list[Quote]:
    return distinct(islice(quotes, READ_FOR_EACH * most), most, seen)


def _verdicts(state: ModelState, item: int, most_quotes: int) -> list[Verdict]:
    domain, columns = state.domain, []
    for number, segment in enumerate(state.segments):
        index = segment.opinions
        for postings in index.postings, index.unquotable:
            rows, side = index.all_postings_of(item, postings)
            held = segment.archive.kept[postings.review[rows]]
            rows, side = rows[held], side[held]
            cell = postings.aspect[rows].astype(np.int64) * 2 + side
            quality = index.postings.quality[rows] if postings is index.postings else np.zeros_like(rows)
            columns.append([cell, quality, postings.contexts[rows], np.full(len(rows), number), rows])
    cell, quality, contexts, source, row = np.hstack(columns)
    order = np.lexsort((-quality, -source, cell))  # What came since the fit is quoted first.
    members = [
        order,
        *(order[contexts[order] >> context & 1 == 1] for context in range(len(domain.contexts))),
    ]
    bounds = [cell[rows].searchsorted(np.arange(2 * len(domain.aspects) + 1)).tolist() for rows in members]

    def quotes(rows: np.ndarray) -> list[Quote]:
        found = (state.segments[source[r]].quote(row.item(r)) for r in rows[quality[rows] > 0])
        return _first(filter(None, found), most_quotes)

    verdicts = []
    for (c, context), (a, aspect) in product(enumerate([None, *domain.contexts]), enumerate(domain.aspects)):
        start, middle, end = bounds[c][2 * a : 2 * a + 3]
        if end > start:
            good, bad = members[c][start:middle], members[c][middle:end]
            verdicts.append(Verdict(aspect, context, len(good), len(bad), quotes(good), quotes(bad)))
    return verdicts
