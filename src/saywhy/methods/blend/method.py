"""Fitting the blend."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from saywhy.arrays import Array, one_blas_thread
from saywhy.errors import SaywhyError
from saywhy.index.corpus import Corpus
from saywhy.methods.base import Method
from saywhy.methods.blend.aspects import AspectSignal
from saywhy.methods.blend.catalog import AttributeSignal, LeaningSignal, NameSignal
from saywhy.methods.blend.context import ContextSignal
from saywhy.methods.blend.coreview import CoReviewSignal
from saywhy.methods.blend.folds import Fold, Scored
from saywhy.methods.blend.interactions import Interactions
from saywhy.methods.blend.learning import learn
from saywhy.methods.blend.pairs import TrainingPairs, hold_out
from saywhy.methods.blend.period import PeriodSignal
from saywhy.methods.blend.popularity import PopularitySignal
from saywhy.methods.blend.rating import RatingSignal
from saywhy.methods.blend.scorer import BlendScorer
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Signal
from saywhy.methods.blend.text import DescriptionSignal, WordSignal
from saywhy.methods.blend.topics import DislikeSignal, TopicSignal
from saywhy.methods.blend.training import TrainingSet
from saywhy.progress import track
from saywhy.workers import Threads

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
        table = np.vstack([[*kind.WEIGHTS.values()] for kind in self._kinds.values()], dtype=float)
        built_in, minimum, cold_start = table.T
        interactions = Interactions.of(corpus)
        with one_blas_thread():
            weights, quality, fitted = (
                self._learn(interactions, built_in, minimum) if self.learn else (built_in, None, {})
            )
            training = TrainingSet.of(interactions)
            signals, feedback = self._signals(training, fitted), training.feedback_weights
            personal, impersonal = self._by_signal(weights), self._by_signal(cold_start)
            signals = {name: signal.pruned(personal[name]) for name, signal in signals.items()}
            return BlendScorer(signals, personal, impersonal, feedback, corpus.n_items, quality).indexed()

    def _by_signal(self, weights: Array) -> dict[str, tuple[float, ...]]:
        each = iter(weights.tolist())
        return {name: tuple(islice(each, len(kind.WEIGHTS))) for name, kind in self._kinds.items()}

    def _signals(self, training: TrainingSet, fitted: dict[str, Signal]) -> dict[str, Signal]:
        """`fitted` are those, if any, that were fitted on nearly all of this training set."""

        def fit(name: str) -> Signal | None:
            return fitted[name].completed(training) if name in fitted else SIGNALS[name].of(training)

        _ = training.weight  # Most signals need it, and the embeddings that it is learned from.
        with Threads(2) as threads:
            steps = track(threads.map(fit, self._kinds), "Fitting the blend's signals", len(self._kinds))
            found = dict(zip(self._kinds, steps, strict=True))
        return {name: signal for name, signal in found.items() if signal}

    def _learn(
        self, interactions: Interactions, built_in: Array, minimum: Array
    ) -> tuple[Array, dict[str, float] | None, dict[str, Signal]]:
        """The weights; their NDCG@10 on held-out cases, and popularity's; and any signals that can stay."""
        pieces: list[Scored] = []
        for held in hold_out(interactions):
            training = TrainingSet.of(interactions, held)
            signals, repeats = self._signals(training, {}), len(training.repeat_users.rows)
            fold = Fold.of(training, signals, self._by_signal(built_in))
            del training
            pieces += fold.score(held)
            signals = signals if len(held) < SETTINGS.negligible * repeats else {}
            del fold
        if not pieces:
            return built_in, None, {}
        pairs = TrainingPairs.join([piece for piece, _ in pieces])
        popular = np.concatenate([ranks for _, ranks in pieces])
        del pieces
        weights = learn(pairs, built_in, minimum)
        ranks = {"ndcg_at_10": pairs.ranks(weights), "popular_ndcg_at_10": popular}
        quality = {name: float(np.mean((r <= 10) / np.log2(r + 1))) for name, r in ranks.items()}
        return weights, quality, signals
