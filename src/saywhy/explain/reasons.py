"""Turning the parts of a score into reasons that a person can read."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from saywhy.arrays import Array
from saywhy.explain.claims import describe_claim
from saywhy.explain.quotes import QuoteLookup
from saywhy.explain.results import Draft, Reason
from saywhy.explain.wishes import wish_describer
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.index.passages import Quote
from saywhy.ranking.breakdown import Breakdown
from saywhy.ranking.lists import Ranking
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState

SHOWN_PARTS = 2
SHOWN_ASPECTS = 2
ENOUGH = 5  # With fewer opinions in the asked context, the counts cover all contexts.


def explain(state: ModelState, ranking: Ranking) -> list[list[Reason]]:
    """For each item: the parts that lift it most above the mean candidate, its drawback, and the rest."""
    query, breakdown, items, candidates = ranking.query, ranking.breakdown, ranking.items, ranking.candidates
    mean = candidates / np.float32(np.count_nonzero(candidates) or 1)
    sources = [_leading(breakdown.method, partial(describe_claim, state, ranking), items, mean)]
    if query.request and query.request.answers:
        describe = wish_describer(query.request, state.fitted.segment.archive, items)
        sources.insert(0, _leading(breakdown.wishes, describe, items, mean, asked=True))
    sources.insert(0, _promotions(breakdown.promotion[items]))
    sources.append(_aspects(state, breakdown, query, items, mean))
    entries = []
    for score in breakdown.total[items].tolist():
        entry: list[Reason] = []
        quoted: set[str] = set()
        for source in sources:
            for reason, quotes in next(source):
                reason.quotes = _fresh(quotes, quoted)
                entry.append(reason)
                score -= reason.weight
        if score or not entry:
            entry.append(
                Reason("other", "everything else" if entry else "nothing speaks for or against it", score, [])
            )
        entries.append(entry)
    return entries


def _promotions(weights: Array) -> Iterator[list[Draft]]:
    """A boost is told as what it is, and never as a merit of the item."""
    for weight in weights.tolist():
        yield [(Reason("promoted", "promoted", weight, []), ())] if weight else []


def _leading(
    parts: Array, describe: Callable[[int, int], Draft | None], items: Array, mean: Array, asked: bool = False
) -> Iterator[list[Draft]]:
    """The parts that lift each item most; or all of them, if the visitor asked for them."""
    weights = parts[:, items].T
    lifts = weights - parts @ mean
    orders = (-lifts).argsort(kind="stable")
    for item, weight, lift, order in zip(*(c.tolist() for c in (items, weights, lifts, orders)), strict=True):
        found: list[Draft] = []
        for part in order:
            if not asked and (len(found) == SHOWN_PARTS or (found and lift[part] <= 0)):
                break
            if draft := describe(part, item):
                draft[0].weight = weight[part]
                found.append(draft)
        yield sorted(found, key=lambda draft: -draft[0].weight)


def _aspects(
    state: ModelState, breakdown: Breakdown, query: ResolvedQuery, items: Array, mean: Array
) -> Iterator[list[Draft]]:
    """The aspects that were asked about, the best praised ones, and the worst drawback."""
    names, stats = state.domain.aspects, state.fitted.aspect_stats
    asked = [context for context in range(query.contexts.bit_length()) if query.contexts >> context & 1]
    mentions = ["mention", *(f"{state.domain.contexts[context]} mention" for context in asked)]
    lookup = QuoteLookup(state.segments, items, [ANY, *asked], len(names))
    # Of the asked contexts, each item and aspect uses the one that says most.
    totals = lookup.counts[..., PRAISE] + lookup.counts[..., COMPLAINT]
    totals[:, 0] = 0
    quoted_from = totals.argmax(axis=1)
    counted_in = quoted_from * (totals.max(axis=1) >= ENOUGH)
    counts = lookup.counts[np.arange(len(items))[:, None], counted_in, np.arange(len(names))]

    weights = breakdown.aspects[:, items].T
    lift = np.maximum(weights - breakdown.aspects @ mean, 0)
    weakness = stats.weakness(counts)
    praised = (counts[..., PRAISE] > counts[..., COMPLAINT]) & (weakness == 0)
    strength = stats.strength(counts)
    # Praise that falls short of other items' comes last, however much it adds to the score.
    order = np.lexsort((-strength, -lift, strength <= 0, ~praised))[:, :SHOWN_ASPECTS]

    columns = order, praised, weakness, weights, counts, counted_in, quoted_from
    for place, row in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        best, good, weak, weight, count, counted, source = row
        shown = [aspect for aspect in query.care if any(count[aspect])]
        shown += [aspect for aspect in best if good[aspect] and aspect not in shown][: 1 if shown else None]
        if any(weak) and (worst := weak.index(max(weak))) not in shown:
            shown.append(worst)
        found: list[Draft] = []
        for aspect in shown:
            praise, complaints = count[aspect]
            side = COMPLAINT if weak[aspect] or complaints > praise else PRAISE
            text = _summary(count[aspect], side, mentions[counted[aspect]], names[aspect])
            kind = "drawback" if side == COMPLAINT else "aspect"
            reason = Reason(kind, text, weight[aspect], [], names[aspect], praise, complaints)
            found.append((reason, lookup.quotes(place, (source[aspect], 0), aspect, side)))
        yield found


def _summary(count: list[int], side: int, mention: str, aspect: str) -> str:
    total, verdict = sum(count), "positive" if side == PRAISE else "negative"
    if total == 1:
        return f"the one {mention} of the {aspect} is {verdict}"
    return f"{count[side] / total:.0%} of {total:,} {mention}s of the {aspect} are {verdict}"


def _fresh(quotes: Iterable[Quote], quoted: set[str]) -> list[Quote]:
    """The first quote that the entry does not have yet, if there is one."""
    for quote in quotes:
        if quote.text not in quoted:
            quoted.add(quote.text)
            return [quote]
    return []
