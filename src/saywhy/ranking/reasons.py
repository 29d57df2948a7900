"""Turning the parts of a score into reasons that a person can read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.ranking.results import Quote, Reason
from saywhy.ranking.shelf import Shelf
from saywhy.ranking.standing import Standing
from saywhy.ranking.testimony import ANY, COMPLAINT, PRAISE
from saywhy.ranking.witnesses import Witnesses

SHOWN_PARTS = 2
SHOWN_ASPECTS = 2
ENOUGH = 5  # With fewer opinions in the asked context, the counts cover all contexts.


@dataclass(frozen=True)
class Parts:
    """Some parts of every item's score."""

    weights: Array  # parts × items
    # Called with a part and an item. Gives a reason with its candidate quotes, or None for nothing to say.
    describe: Callable[[int, int], Reason | None]
    asked: bool = False  # The visitor asked for these, so each is shown whatever its weight.


@dataclass(frozen=True)
class Breakdown:
    """Every item's score for one query, in parts."""

    aspects: Array  # aspects × items
    others: list[Parts]
    cared: list[int]  # The aspects that the visitor asked about
    contexts: list[int]

    def total(self) -> Array:
        return sum((parts.weights.sum(axis=0) for parts in self.others), self.aspects.sum(axis=0))


@dataclass(frozen=True)
class Explainer:
    aspects: Sequence[str]
    contexts: Sequence[str]
    standing: Standing
    shelves: Sequence[Shelf]

    def reasons(
        self, breakdown: Breakdown, scores: Array, items: Array, candidates: Array
    ) -> list[list[Reason]]:
        """For each item, the parts that lift it most above the candidates, its drawback, and the rest."""
        entries: list[list[Reason]] = [[] for _ in items]
        share = candidates / np.float32(np.count_nonzero(candidates) or 1)
        for parts in breakdown.others:
            for entry, leading in zip(entries, _leading(parts, items, share), strict=True):
                entry += leading
        for entry in entries:
            quoted: set[str] = set()
            for reason in entry:
                reason.quotes = _fresh(iter(reason.quotes), quoted)
        self._add_aspects(entries, breakdown, items, share)
        for entry, score in zip(entries, scores[items].tolist(), strict=True):
            rest = score - sum(reason.weight for reason in entry)
            if rest or not entry:
                entry.append(
                    Reason("other", "everything else" if entry else "no reviews speak for it", rest, [])
                )
        return entries

    def _add_aspects(
        self, entries: list[list[Reason]], breakdown: Breakdown, items: Array, share: Array
    ) -> None:
        contexts = [ANY, *breakdown.contexts]
        witnesses = Witnesses(self.shelves, items, contexts, len(self.aspects))
        totals = witnesses.counts.sum(axis=-1)
        # Of the asked contexts, each item and aspect uses the one that says most.
        totals[:, 0] = 0
        quoted_from = totals.argmax(axis=1)
        counted_in = np.where(totals.max(axis=1) >= ENOUGH, quoted_from, 0)
        counts = witnesses.counts[np.arange(len(items))[:, None], counted_in, np.arange(len(self.aspects))]

        weights = breakdown.aspects[:, items].T
        lift = weights - breakdown.aspects @ share
        weakness = self.standing.weakness(counts)
        praised = (counts[..., PRAISE] > counts[..., COMPLAINT]) & (weakness == 0)
        order = np.lexsort((-self.standing.strength(counts), -lift.clip(0), ~praised))

        columns = (order[:, :SHOWN_ASPECTS], praised, weakness, weights, counts, counted_in, quoted_from)
        for place, (entry, *row) in enumerate(zip(entries, *(c.tolist() for c in columns), strict=True)):
            best, good, weak, weight, count, counted, source = row
            shown = [aspect for aspect in breakdown.cared if any(count[aspect])]
            shown += [aspect for aspect in best if good[aspect] and aspect not in shown][
                : 1 if shown else None
            ]
            if any(weak) and (worst := weak.index(max(weak))) not in shown:
                shown.append(worst)
            quoted = {quote.text for reason in entry for quote in reason.quotes}
            for aspect in shown:
                side = (
                    COMPLAINT if weak[aspect] or count[aspect][COMPLAINT] > count[aspect][PRAISE] else PRAISE
                )
                quotes = _fresh(witnesses.quotes((place, source[aspect], aspect), side), quoted)
                quotes = quotes or _fresh(witnesses.quotes((place, 0, aspect), side), quoted)
                text = self._summary(aspect, contexts[counted[aspect]], count[aspect], side)
                kind = "drawback" if side == COMPLAINT else "aspect"
                entry.append(Reason(kind, text, weight[aspect], quotes, self.aspects[aspect], *count[aspect]))

    def _summary(self, aspect: int, context: int, count: list[int], side: int) -> str:
        total, name = sum(count), self.aspects[aspect]
        mention = "mention" if context == ANY else f"{self.contexts[context]} mention"
        verdict = "positive" if side == PRAISE else "negative"
        if total == 1:
            return f"the one {mention} of the {name} is {verdict}"
        return f"{count[side] / total:.0%} of {total:,} {mention}s of the {name} are {verdict}"


def _leading(parts: Parts, items: Array, share: Array) -> Iterator[list[Reason]]:
    """For each item, the reasons for the parts that lift it most above the mean candidate."""
    weights = parts.weights[:, items].T
    lifts = weights - parts.weights @ share
    orders = np.argsort(-lifts, kind="stable")
    for item, weight, lift, order in zip(*(c.tolist() for c in (items, weights, lifts, orders)), strict=True):
        reasons: list[Reason] = []
        for part in order:
            if not parts.asked and (len(reasons) == SHOWN_PARTS or (reasons and lift[part] <= 0)):
                break
            if reason := parts.describe(part, item):
                reason.weight = weight[part]
                reasons.append(reason)
        yield reasons


def _fresh(quotes: Iterator[Quote], quoted: set[str]) -> list[Quote]:
    """The first quote that the entry does not have yet, if there is one."""
    for quote in quotes:
        if quote.text not in quoted:
            quoted.add(quote.text)
            return [quote]
    return []
