"""The blend: a weighted sum of signals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import cast

import numpy as np

from saywhy.arrays import Array, Groups, gather
from saywhy.errors import SaywhyError
from saywhy.methods.base import Claim, Explanation, Method, Scorer
from saywhy.methods.blend.coreview import CoReviewSignal
from saywhy.methods.blend.esteem import PopularitySignal, RatingSignal
from saywhy.methods.blend.learning import Contests, hold_out, learn
from saywhy.methods.blend.listing import AttributeSignal, LeaningSignal, NameSignal
from saywhy.methods.blend.mentions import MentionSignal
from saywhy.methods.blend.occasions import AspectSignal, ContextSignal
from saywhy.methods.blend.period import PeriodSignal
from saywhy.methods.blend.signal import Asked, Describer, Features, Signal
from saywhy.methods.blend.text import DescriptionSignal, WordSignal
from saywhy.methods.blend.training import Training
from saywhy.methods.corpus import Corpus, Queries
from saywhy.progress import track

SIGNALS: dict[str, type[Signal]] = {
    "aspects": AspectSignal,
    "rating": RatingSignal,
    "popularity": PopularitySignal,
    "context": ContextSignal,
    "co-review": CoReviewSignal,
    "description": DescriptionSignal,
    "words": WordSignal,
    "mentions": MentionSignal,
    "names": NameSignal,
    "attributes": AttributeSignal,
    "leaning": LeaningSignal,
    "period": PeriodSignal,
}
BLOCK_CELLS = 1 << 18  # Features are computed this many scores at a time, which the processor's cache holds.


@dataclass(frozen=True)
class Blend(Method):
    without: str = ""  # Signals to leave out, joined by "+".
    learn: bool = True  # Otherwise the built-in weights apply.

    def __post_init__(self) -> None:
        if unknown := {*filter(None, self.without.split("+"))} - SIGNALS.keys():
            raise SaywhyError(f"blend has no signal {min(unknown)!r}; it has {', '.join(SIGNALS)}")

    def fit(self, corpus: Corpus) -> "BlendScorer":
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):  # BLAS rounds differently on more threads.
            kinds = {name: kind for name, kind in SIGNALS.items() if name not in self.without.split("+")}
            table = [weight for kind in kinds.values() for weight in kind.WEIGHTS.values()]
            built_in, least, stranger, tilt = np.array(table, float).reshape(-1, 4).T
            contests = list(_contests(corpus, kinds, built_in)) if self.learn else []
            weights = learn(Contests.join(contests), built_in, least) if contests else built_in
            signals = _fitted(kinds, Training(corpus, np.ones(len(corpus.records), bool)))
        both = np.stack([stranger, weights + tilt]).astype(np.float32)
        bounds = pairwise(np.cumsum([0, *(len(kind.WEIGHTS) for kind in kinds.values())]))
        by_name = {name: both[:, start:end].copy() for name, (start, end) in zip(kinds, bounds, strict=True)}
        return BlendScorer(signals, {name: by_name[name] for name in signals}, corpus.n_items)


def _fitted(kinds: Mapping[str, type[Signal]], training: Training) -> dict[str, Signal]:
    steps = track(kinds.items(), "Fitting the blend's signals", len(kinds))
    return {name: signal for name, kind in steps if (signal := kind.of(training))}


def _contests(corpus: Corpus, kinds: Mapping[str, type[Signal]], built_in: Array) -> Iterator[Contests]:
    """The held-out reviews, as signals see them that were fitted without them."""
    records, rng = corpus.records, np.random.default_rng(0)
    for held in hold_out(corpus, records.liked):
        kept = np.ones(len(records), bool)
        kept[held] = False
        signals = _fitted(kinds, Training(corpus, kept))
        histories = Groups.by(np.where(kept, corpus.user, -1), corpus.n_users)
        for cases in _blocks(held, corpus.n_items):
            rows, bounds = histories.take(corpus.user[cases])
            asked = Asked(records.take(rows), bounds, records.contexts[cases])
            features: list[Array | None] = []
            for name, kind in kinds.items():
                features += signals[name].features(asked) if name in signals else [None] * len(kind.WEIGHTS)
            scores = _add(np.zeros((len(cases), corpus.n_items), np.float32), features, built_in)
            scores[asked.owner, asked.history.item] = -np.inf
            scores[np.arange(len(cases)), records.item[cases]] = -np.inf
            yield Contests.sample(features, scores, records.item[cases], rng)


def _blocks(rows: Array, items: int) -> list[Array]:
    size = max(BLOCK_CELLS // items, 8)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _add(total: Array, features: Features, weights: Array) -> Array:
    for feature, weight in zip(features, weights.tolist(), strict=True):
        if weight and feature is not None:
            total += feature * weight
    return total


@dataclass(frozen=True)
class BlendScorer(Scorer):
    """A score is the log-odds of the item against a typical one, so each part has a mean of 0."""

    signals: dict[str, Signal]
    weights: dict[str, Array]  # (with no history, with one) × features
    n_items: int

    def _weighted(self, asked: Asked) -> Iterator[tuple[Signal, Array]]:
        for name, signal in self.signals.items():
            weights = self.weights[name][int(asked.personal)]
            if any(weights.tolist()):
                yield signal, weights

    def score(self, queries: Queries) -> Array:
        scores = np.empty((len(queries), self.n_items), np.float32)
        personal = queries.bounds[1:] > queries.bounds[:-1]
        for kind in (personal, ~personal):
            for block in _blocks(np.flatnonzero(kind), self.n_items):
                rows, bounds = gather(queries.bounds, block)
                asked = Asked(queries.history.take(rows), bounds, queries.contexts[block])
                total = np.zeros((len(block), self.n_items), np.float32)
                for signal, weights in self._weighted(asked):
                    _add(total, signal.features(asked), weights)
                scores[block] = total - total.mean(axis=1, keepdims=True)
        return scores

    def explain(self, query: Queries) -> Explanation:
        asked = Asked(query.history, query.bounds, query.contexts)
        active = list(self._weighted(asked))
        aspects = np.zeros((0, self.n_items), np.float32)
        if "aspects" in self.signals:
            signal, weight = active.pop(0)
            opinions = cast(AspectSignal, signal)
            aspects = (weight * opinions.importance(asked)).T * opinions.opinions
        parts = np.vstack([aspects, np.zeros((len(active), self.n_items), np.float32)])
        for part, (signal, weights) in zip(parts[len(aspects) :, None], active, strict=True):
            _add(part, signal.features(asked), weights)
        parts -= parts.sum(axis=1, keepdims=True) / np.float32(self.n_items)

        @cache
        def describer(part: int) -> Describer:
            return active[part - len(aspects)][0].describer(asked)

        def describe(part: int, item: int) -> Claim | None:
            return describer(part)(item)

        return Explanation(parts, describe, "aspects" in self.signals)
