"""Fitting the blend."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array, Groups, one_blas_thread
from saywhy.errors import SaywhyError
from saywhy.index.corpus import Corpus
from saywhy.methods.base import Method
from saywhy.methods.blend.aspects import AspectSignal
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.catalog import AttributeSignal, LeaningSignal, NameSignal
from saywhy.methods.blend.context import ContextSignal
from saywhy.methods.blend.coreview import CoReviewSignal
from saywhy.methods.blend.interactions import Interactions
from saywhy.methods.blend.learning import learn
from saywhy.methods.blend.pairs import TrainingPairs, hold_out
from saywhy.methods.blend.period import PeriodSignal
from saywhy.methods.blend.popularity import PopularitySignal
from saywhy.methods.blend.rating import RatingSignal
from saywhy.methods.blend.scorer import BlendScorer, blocks
from saywhy.methods.blend.signal import Signal
from saywhy.methods.blend.text import DescriptionSignal, WordSignal
from saywhy.methods.blend.topics import DislikeSignal, TopicSignal
from saywhy.methods.blend.training import TrainingSet
from saywhy.progress import track
from saywhy.workers import map_in_order

SIGNALS: dict[str, type[Signal]] = {
    "aspects": AspectSignal,
    "rating": RatingSignal,
    "popularity": PopularitySignal,
    "context": ContextSignal,
    "co-review": CoReviewSignal,
    "description": DescriptionSignal,
    "words": WordSignal,
    "names": NameSignal,
    "attributes": AttributeSignal,
    "leaning": LeaningSignal,
    "period": PeriodSignal,
    "topics": TopicSignal,
    "dislikes": DislikeSignal,
}


@dataclass(frozen=True)
class Blend(Method):
    without: str = ""  # Signals to leave out, joined by "+".
    learn: bool = True  # Otherwise the built-in weights apply.

    def __post_init__(self) -> None:
        if unknown := {*filter(None, self.without.split("+"))} - SIGNALS.keys():
            raise SaywhyError(f"blend has no signal {min(unknown)!r}; it has {', '.join(SIGNALS)}")
        if not self._kinds:
            raise SaywhyError("blend needs at least one signal")

    @property
    def _kinds(self) -> dict[str, type[Signal]]:
        return {name: kind for name, kind in SIGNALS.items() if name not in self.without.split("+")}

    def fit(self, corpus: Corpus) -> BlendScorer:
        table = {name: list(kind.WEIGHTS.values()) for name, kind in self._kinds.items()}
        built_in, minimum, cold_start = np.vstack(list(table.values()), dtype=float).T
        interactions = Interactions.of(corpus)
        with one_blas_thread():
            weights, quality = (
                self._learn(interactions, built_in, minimum) if self.learn else (built_in, None)
            )
            training = TrainingSet.of(interactions)
            signals, feedback = self._signals(training), training.feedback_weights
        starts = np.cumsum([len(row) for row in table.values()])[:-1]

        def by_signal(weights: Array) -> dict[str, tuple[float, ...]]:
            return {name: tuple(w.tolist()) for name, w in zip(table, np.split(weights, starts), strict=True)}

        personal, impersonal = by_signal(weights), by_signal(cold_start)
        return BlendScorer(signals, personal, impersonal, feedback, corpus.n_items, quality).indexed()

    def _signals(self, training: TrainingSet) -> dict[str, Signal]:
        steps = track(self._kinds.items(), "Fitting the blend's signals", len(self._kinds))
        return {name: signal for name, kind in steps if (signal := kind.of(training))}

    def _learn(
        self, interactions: Interactions, built_in: Array, minimum: Array
    ) -> tuple[Array, dict[str, float] | None]:
        """The weights, and their NDCG@10 on the held-out cases beside that of popularity."""
        pieces = [
            piece for held in hold_out(interactions) for piece in self._pairs(interactions, held, built_in)
        ]
        if not pieces:
            return built_in, None
        pairs = TrainingPairs.join([piece for piece, _ in pieces])
        popular = np.concatenate([ranks for _, ranks in pieces])
        del pieces
        weights = learn(pairs, built_in, minimum)
        ranks = {"ndcg_at_10": pairs.ranks(weights), "popular_ndcg_at_10": popular}
        return weights, {name: float(np.mean((r <= 10) / np.log2(r + 1))) for name, r in ranks.items()}

    def _pairs(
        self, interactions: Interactions, held: Array, built_in: Array
    ) -> Iterator[tuple[TrainingPairs, Array]]:
        """Training pairs from signals that are fitted without these rows; and the rows' ranks by likes."""
        records = interactions.records
        training = TrainingSet.of(interactions, held)
        signals, feedback, likes = self._signals(training), training.feedback_weights, training.likes
        priors = {name: signal.priors() for name, signal in signals.items()}
        histories = Groups.by(
            np.where(training.kept_interactions, interactions.user, -1), interactions.n_users
        )

        def pairs(cases: Array) -> tuple[TrainingPairs, Array]:
            rows, bounds = histories.take(interactions.user[cases])
            batch = Batch(records.take(rows), bounds, records.contexts[cases], feedback, training.n_items)
            target = records.item[cases]
            features: list[Array | None] = []
            for name, kind in self._kinds.items():
                own, count = priors.get(name, ()), len(kind.WEIGHTS)
                rest = [1] * (count - len(own))
                features += [
                    *own,
                    *(signals[name].features(batch, rest) if name in signals else [None] * count),
                ]
            scores = np.zeros((len(cases), training.n_items), np.float32)
            for feature, weight in zip(features, built_in.tolist(), strict=True):
                if feature is not None:
                    scores += feature * weight
            scores[batch.owner, batch.history.item] = -np.inf
            scores[np.arange(len(cases)), target] = -np.inf
            ahead = np.count_nonzero((likes >= likes[target, None]) & (scores > -np.inf), axis=1)
            return TrainingPairs.sample(features, scores, target, np.random.default_rng(cases[0])), ahead + 1

        return map_in_order(pairs, blocks(held, training.n_items))
