"""The contexts that an item is chosen for."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import ridge_predict
from saywhy.methods.blend.batch import Batch, laid_out
from saywhy.methods.blend.settings import SETTINGS
from saywhy.methods.blend.signal import Describer, Features, Signal, Weight, Weights, escape_braces
from saywhy.methods.blend.training import TrainingSet


@dataclass(frozen=True)
class ContextSignal(Signal):
    """Naive Bayes: how likely an item's good reviews are to name the asked contexts, and not the others."""

    WEIGHTS: ClassVar = {
        "asked": Weight(1, minimum=0.5, cold_start=1.25),
        "others": Weight(0.5, cold_start=0.5),
    }
    KIND = "context"

    names: tuple[str, ...]
    present: Array  # contexts × items: log-likelihood ratios
    absent: Array
    counts: Array  # contexts × items: good reviews
    likes: Array
    usual: tuple[float, ...]  # Each context's share of all good reviews

    @classmethod
    def of(cls, training: TrainingSet) -> Self | None:
        names, likes = training.corpus.evidence.contexts, training.likes
        if not names:
            return None
        rows = np.flatnonzero(training.kept & training.liked & (training.records.contexts > 0))
        item, bits = training.records.item[rows], training.records.contexts[rows]
        counts = np.zeros((len(names), training.n_items), np.float32)
        for context in range(len(names)):
            counts[context] = np.bincount(item, bits >> context & 1, training.n_items)
        usual = (counts.sum(axis=1, keepdims=True) + 0.01) / (likes.sum() + 1)
        alike = ridge_predict(training.embeddings.vectors, (counts - usual * likes).T, likes).T
        prior = np.clip(usual + alike, usual / 3, (1 + usual) / 2)
        chance = (counts + SETTINGS.context_damping * prior) / (likes + SETTINGS.context_damping)
        present, absent = np.log(chance / usual), np.log((1 - chance) / (1 - usual))
        return cls(names, laid_out(present), laid_out(absent), counts, likes, tuple(usual.ravel().tolist()))

    def features(self, batch: Batch, weights: Weights) -> Features:
        if batch.named is None:
            return None, None
        named, asks = batch.named[:, : len(self.names)], batch.each(batch.contexts) > 0
        return (named.dot(batch.columns(self.present)), 1), (
            (1 - named).dot(batch.columns(self.absent)),
            asks,
        )

    def describer(self, batch: Batch) -> Describer:
        named = [context for context in range(len(self.names)) if batch.contexts.item() >> context & 1]

        def describe(item: int) -> Claim | None:
            for context in sorted(named, key=lambda context: -self.present.item(context, item)):
                count, usual = self.counts.item(context, item), self.usual[context]
                if count >= 3 and (share := count / self.likes.item(item)) > 1.1 * usual + 0.01:
                    text = f"{share:.0%} of its good reviews, against {usual:.0%} overall"
                    return Claim("context", f"often chosen for {escape_braces(self.names[context])}: {text}")
            return None

        return describe
