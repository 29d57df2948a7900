"""How an item does on the aspects that matter to the user and the context."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array, unpack_bits
from saywhy.methods.blend.batch import Batch, laid_out
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import TrainingSet

SAMPLE = 50_000  # Reviews enough to learn how often each context speaks of each aspect.


@dataclass(frozen=True)
class AspectSignal(Signal):
    """Opinions of each aspect, weighted by how much this context and this user speak of the aspect."""

    WEIGHTS: ClassVar = {"opinions": Weight(0.3, minimum=0.05, cold_start=0.2)}
    KIND = "aspect"

    opinions: Array  # aspects × items: above the typical
    usual: Array  # The share of reviews that give an opinion of each aspect
    context_lift: Array  # contexts × aspects: twice the logarithm of that share's lift in each context

    @classmethod
    def of(cls, training: TrainingSet) -> Self:
        records, contexts = training.records, len(training.corpus.evidence.contexts)
        opinions = np.zeros((records.opinions.shape[1], training.n_items), np.float32)
        for aspect, scores in enumerate(records.opinions.T):
            opinions[aspect] = training.damped_mean(np.tanh(scores / 2), SETTINGS.aspect_damping)
        sample = np.flatnonzero(training.kept)[:: len(records) // SAMPLE + 1]
        mentioned = (records.opinions[sample] != 0).astype(np.float32)
        named = unpack_bits(records.contexts[sample], contexts).astype(np.float32)
        usual = (mentioned.sum(axis=0) + 1) / (len(sample) + 1)
        context_lift = 2 * np.log((named.T @ mentioned / usual + 20) / (named.sum(axis=0) + 20)[:, None])
        # Reviews that name a context are longer, and so speak more of everything.
        return cls(
            laid_out(opinions),
            usual,
            context_lift - context_lift.sum(axis=1, keepdims=True) / max(len(usual), 1),
        )

    def importance(self, batch: Batch) -> Array:
        """Queries × aspects."""
        importance = 1 + batch.shares.dot(batch.history.opinions.astype(bool) - self.usual)
        if batch.named is not None:
            importance *= np.exp(batch.named[:, : len(self.context_lift)].dot(self.context_lift))
        return importance

    def features(self, batch: Batch, weights: Weights) -> Features:
        return [(self.importance(batch).dot(batch.columns(self.opinions)), 1)]

    def describer(self, batch: Batch) -> Describer:
        return lambda item: None  # Ranking words the aspects itself.
