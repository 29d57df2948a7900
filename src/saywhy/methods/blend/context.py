"""The contexts that an item is chosen for."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.matrices import top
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

    claims: tuple[tuple[str, str], ...]  # Per context: the words before an item's share, and after it
    present: Array  # contexts × items: log-likelihood ratios
    absent: Array
    counts: Array  # contexts × items: good reviews
    likes: Array
    usual: tuple[float, ...]  # Each context's share of all good reviews
    leaders: Array  # contexts × the few items that each lifts most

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
        leaders = top(present, SETTINGS.context_items)[1].astype(np.int32).reshape(len(names), -1)
        shares = tuple(usual.ravel().tolist())
        claims = tuple(
            (f"often chosen for {escape_braces(name)}:", f"of its good reviews, against {share:.0%} overall")
            for name, share in zip(names, shares, strict=True)
        )
        return cls(claims, laid_out(present), laid_out(absent), counts, likes, shares, leaders)

    def features(self, batch: Batch, weights: Weights) -> Features:
        if batch.named is None:
            return None, None
        named, asks = batch.named[:, : len(self.claims)], batch.each(batch.contexts) > 0
        present, absent = batch.columns(self.present), batch.columns(self.absent)
        return (named.dot(present), 1), ((1 - named).dot(absent), asks)

    def linked(self, batch: Batch, weights: Weights) -> list[Array]:
        return [self.leaders[context] for context in self._asked(batch)]

    def _asked(self, batch: Batch) -> list[int]:
        bits = batch.contexts.item()
        return [context for context in range(len(self.claims)) if bits >> context & 1]

    def describer(self, batch: Batch) -> Describer:
        named = self._asked(batch)

        def describe(item: int) -> Claim | None:
            best = named if len(named) < 2 else sorted(named, key=lambda c: -self.present.item(c, item))
            for context in best:
                count = self.counts.item(context, item)
                if count >= 3 and (share := count / self.likes.item(item)) > 1.1 * self.usual[context] + 0.01:
                    before, after = self.claims[context]
                    return Claim("context", f"{before} {share:.0%} {after}")
            return None

        return describe
