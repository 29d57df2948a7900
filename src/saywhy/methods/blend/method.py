"""Fitting the blend."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array, Groups, one_blas_thread
from saywhy.errors import SaywhyError
from saywhy.index.corpus import Corpus
from saywhy.methods.base import Method
from saywhy.methods.blend.aspects import AspectSignal
from saywhy.methods.blend.catalog import AttributeSignal, LeaningSignal, NameSignal
from saywhy.methods.blend.context import ContextSignal
from saywhy.methods.blend.coreview import CoReviewSignal
from saywhy.methods.blend.learning import learn
from saywhy.methods.blend.pairs import TrainingPairs, hold_out
from saywhy.methods.blend.period import PeriodSignal
from saywhy.methods.blend.popularity import PopularitySignal
from saywhy.methods.blend.rating import RatingSignal
from saywhy.methods.blend.scorer import BlendScorer, add, blocks
from saywhy.methods.blend.signal import Batch, Features, Signal
from saywhy.methods.blend.text import DescriptionSignal, WordSignal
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
        built_in, minimum, cold_start, offset = np.vstack(list(table.values()), dtype=float).T
        with one_blas_thread():
            weights = self._weights(corpus, built_in, minimum) if self.learn else built_in
            signals = self._signals(TrainingSet(corpus, np.ones(len(corpus.records), bool)))
        starts = np.cumsum([len(row) for row in table.values()])[:-1]

        def by_signal(weights: Array) -> dict[str, tuple[float, ...]]:
            return {name: tuple(w.tolist()) for name, w in zip(table, np.split(weights, starts), strict=True)}

        return BlendScorer(signals, by_signal(weights + offset), by_signal(cold_start), corpus.n_items)

    def _signals(self, training: TrainingSet) -> dict[str, Signal]:
        steps = track(self._kinds.items(), "Fitting the blend's signals", len(self._kinds))
        return {name: signal for name, kind in steps if (signal := kind.of(training))}

    def _weights(self, corpus: Corpus, built_in: Array, minimum: Array) -> Array:
        pairs = [piece for held in hold_out(corpus) for piece in self._training_pairs(corpus, held, built_in)]
        if not pairs:
            return built_in
        pairs = [TrainingPairs.join(pairs)]  # This lets go of the pieces.
        return learn(pairs[0], built_in, minimum)

    def _training_pairs(self, corpus: Corpus, held: Array, built_in: Array) -> Iterator[TrainingPairs]:
        """The held-out reviews, as signals see them that were fitted without them."""
        records, rng = corpus.records, np.random.default_rng(held[0])
        kept = np.ones(len(records), bool)
        kept[held] = False
        signals = self._signals(TrainingSet(corpus, kept))
        histories = Groups.by(np.where(kept, corpus.user, -1), corpus.n_users)

        def evaluate(cases: Array) -> tuple[Features, Array, Array]:
            rows, bounds = histories.take(corpus.user[cases])
            batch, target = Batch(records.take(rows), bounds, records.contexts[cases]), records.item[cases]
            features: list[Array | None] = []
            for name, kind in self._kinds.items():
                count = len(kind.WEIGHTS)
                features += signals[name].features(batch, [1] * count) if name in signals else [None] * count
            scores = add(np.zeros((len(cases), corpus.n_items), np.float32), features, built_in.tolist())
            scores[batch.owner, batch.history.item] = -np.inf
            scores[np.arange(len(cases)), target] = -np.inf
            return features, scores, target

        for scored in map_in_order(evaluate, blocks(held, corpus.n_items)):
            yield TrainingPairs.sample(*scored, rng)
