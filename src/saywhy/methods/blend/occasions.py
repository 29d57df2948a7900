"""What an item is chosen for, and how it does on the aspects that matter there."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array, unpack_bits
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import expected
from saywhy.methods.blend.signal import Asked, Describer, Features, Signal, Weight, Weights, literal
from saywhy.methods.blend.training import Training

CONTEXT_DOUBT = 40  # What an item's topics predict of its contexts counts as this many reviews.
ASPECT_DOUBT = 10
SAMPLE = 50_000  # Reviews enough to learn how often each context speaks of each aspect.


@dataclass(frozen=True)
class ContextSignal(Signal):
    """Naive Bayes: how likely an item's good reviews are to name the asked contexts, and not the others."""

    WEIGHTS: ClassVar = {"asked": Weight(1, least=0.5, stranger=1.25), "others": Weight(0.5, stranger=0.5)}

    names: tuple[str, ...]
    present: Array  # contexts × items: log-likelihood ratios
    absent: Array
    counts: Array  # contexts × items: good reviews
    likes: Array
    usual: tuple[float, ...]  # Each context's share of all good reviews

    @classmethod
    def of(cls, training: Training) -> Self | None:
        names, likes = training.corpus.evidence.contexts, training.likes
        if not names:
            return None
        rows = np.flatnonzero(training.kept & training.liked & (training.records.contexts > 0))
        item, bits = training.records.item[rows], training.records.contexts[rows]
        counts = np.zeros((len(names), training.n_items), np.float32)
        for context in range(len(names)):
            counts[context] = np.bincount(item, bits >> context & 1, training.n_items)
        usual = (counts.sum(axis=1, keepdims=True) + 0.01) / (likes.sum() + 1)
        alike = expected(training.embeddings.vectors, (counts - usual * likes).T, likes).T
        prior = np.clip(usual + alike, usual / 3, (1 + usual) / 2)
        chance = (counts + CONTEXT_DOUBT * prior) / (likes + CONTEXT_DOUBT)
        present, absent = np.log(chance / usual), np.log((1 - chance) / (1 - usual))
        return cls(names, present, absent, counts, likes, tuple(usual.ravel().tolist()))

    def features(self, asked: Asked, wanted: Weights) -> Features:
        if not asked.contexts.any():
            return None, None
        named = unpack_bits(asked.contexts, len(self.names)).astype(np.float32)
        return named @ self.present, (named.max(axis=1, keepdims=True) - named) @ self.absent

    def describer(self, asked: Asked) -> Describer:
        named = [context for context in range(len(self.names)) if asked.contexts.item() >> context & 1]

        def describe(item: int) -> Claim | None:
            for context in sorted(named, key=lambda context: -self.present.item(context, item)):
                count, usual = self.counts.item(context, item), self.usual[context]
                if count >= 3 and (share := count / self.likes.item(item)) > 1.1 * usual + 0.01:
                    text = f"{share:.0%} of its good reviews, against {usual:.0%} overall"
                    return Claim("context", f"often chosen for {literal(self.names[context])}: {text}")
            return None

        return describe


@dataclass(frozen=True)
class AspectSignal(Signal):
    """Opinions of each aspect, weighted by how much this context and this user speak of the aspect."""

    WEIGHTS: ClassVar = {"opinions": Weight(0.3, least=0.05, stranger=0.2)}

    opinions: Array  # aspects × items: above the typical
    usual: Array  # The share of reviews that give an opinion of each aspect
    stress: Array  # contexts × aspects: twice the logarithm of that share's lift in each context

    @classmethod
    def of(cls, training: Training) -> Self:
        records, contexts = training.records, len(training.corpus.evidence.contexts)
        opinions = np.zeros((records.opinions.shape[1], training.n_items), np.float32)
        for aspect, scores in enumerate(records.opinions.T):
            opinions[aspect] = training.excess(np.tanh(scores / 2), ASPECT_DOUBT)
        sample = np.flatnonzero(training.kept)[:: len(records) // SAMPLE + 1]
        spoken = (records.opinions[sample] != 0).astype(np.float32)
        named = unpack_bits(records.contexts[sample], contexts).astype(np.float32)
        usual = (spoken.sum(axis=0) + 1) / (len(sample) + 1)
        stress = 2 * np.log((named.T @ spoken / usual + 20) / (named.sum(axis=0) + 20)[:, None])
        # Reviews that name a context are longer, and so speak more of everything.
        return cls(opinions, usual, stress - stress.sum(axis=1, keepdims=True) / max(len(usual), 1))

    def importance(self, asked: Asked) -> Array:
        """Queries × aspects."""
        importance = np.exp(unpack_bits(asked.contexts, len(self.stress)) @ self.stress)
        if asked.personal:
            importance *= 1 + asked.mean((asked.history.opinions != 0) - self.usual)
        return importance

    def features(self, asked: Asked, wanted: Weights) -> Features:
        return [self.importance(asked) @ self.opinions]

    def describer(self, asked: Asked) -> Describer:
        return lambda item: None  # Ranking words the aspects itself.
