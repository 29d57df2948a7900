"""Signals that need no history: how well and how often an item is liked, for what, and why."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import expected
from saywhy.methods.blend.signal import Asked, Describer, Signal, Training, Weight, counted, literal
from saywhy.methods.contextual.weighting import context_bits

RECENT = 0.1  # A review's weight halves in the time that this share of all reviews took to arrive.
LASTING = 0.1  # The part of a review's weight that never fades.
DISLIKED = 3  # Fewer stars than this.
CONTEXT_DOUBT = 40


@dataclass(frozen=True)
class RatingSignal(Signal):
    WEIGHTS: ClassVar = {"stars": Weight(0.8, 0.1, stranger=1.5), "disliked": Weight(0, 0, 1, tilt=1)}

    stars: Array  # Above the typical, smoothed
    disliked: Array  # 0, or a penalty that outweighs the item's popularity
    rated: Array
    mean: Array

    @classmethod
    def of(cls, training: Training) -> Self:
        rating = training.records.rating
        unrated = np.isnan(rating)
        rated = training.total(~unrated)
        stars = np.where(unrated, 2 + 2.5 * training.liked, rating)
        # Two more reviews that do not dislike it keep one or two complaints from sinking an item.
        share = training.total(stars < DISLIKED) / (training.reviews + 2)
        penalty = np.clip((share - 0.45) / 0.1, 0, 1) * (1 + 2 * np.log1p(training.reviews))
        mean = training.total(np.nan_to_num(rating)) / np.maximum(rated, 1)
        return cls(training.mean(stars, 5), -penalty, rated, mean)

    def features(self, asked: Asked) -> list[Array]:
        return [self.stars, self.disliked]

    def describer(self, asked: Asked) -> Describer:
        def describe(item: int) -> Claim | None:
            text = f"rated {self.mean[item]:.1f} out of 5 in {counted(self.rated[item], 'review')}"
            return Claim("rating", text) if self.rated[item] else None

        return describe


@dataclass(frozen=True)
class PopularitySignal(Signal):
    # A held-out review is from the past, so learning underrates what is liked now.
    WEIGHTS: ClassVar = {
        "likes": Weight(0.4, 0.2, tilt=-0.2),
        "recent likes": Weight(0.1, 0, stranger=1, tilt=0.2),
        "reviews": Weight(0, -1),
        "regulars": Weight(0.2),
    }

    logarithms: Array  # features × items
    likes: Array

    @classmethod
    def of(cls, training: Training) -> Self:
        regular = np.zeros(len(training.kept), bool)
        regular[training.regulars.rows] = True
        likes, recent = training.total(training.liked), training.total(training.liked * _freshness(training))
        return cls(np.log1p([likes, recent, training.reviews, training.total(regular)]), likes)

    def features(self, asked: Asked) -> list[Array]:
        return list(self.logarithms)

    def describer(self, asked: Asked) -> Describer:
        def describe(item: int) -> Claim | None:
            ever, lately = self.logarithms[:2, item].tolist()
            text = f"liked in {counted(self.likes[item], 'review')}"
            rising = lately > ever + 0.4 and self.likes[item] >= 5
            return Claim("popular", text + (", many of them recent" if rising else "")) if ever else None

        return describe


def _freshness(training: Training) -> Array | float:
    """A weight per review, which falls with age and averages 1."""
    day = training.records.day
    dated = day[training.kept & ~np.isnan(day)]
    if not len(dated):
        return 1
    # Not the very last day, which may be a slip of the keyboard.
    then, now = np.quantile(dated, [1 - RECENT, 0.999])
    weight = 0.5 ** (np.maximum(now - day, 0) / max(now - then, 7))
    return np.nan_to_num(LASTING + (1 - LASTING) * weight / np.nanmean(weight[training.kept]), nan=1)


@dataclass(frozen=True)
class ContextSignal(Signal):
    """Naive Bayes: how likely an item's good reviews are to name the asked contexts, and not the others."""

    WEIGHTS: ClassVar = {"asked": Weight(1, 0.5, stranger=1.5), "others": Weight(0.3, stranger=0.5)}

    names: tuple[str, ...]
    present: Array  # contexts × items: log-likelihood ratios
    absent: Array
    shares: Array  # contexts × items: the plain share of the item's good reviews
    usual: Array

    @classmethod
    def of(cls, training: Training) -> Self | None:
        names, liked = training.corpus.evidence.contexts, training.liked
        if not names:
            return None
        held = (training.records.contexts >> np.uint32(context) & 1 for context in range(len(names)))
        counts, likes = np.stack([training.total(liked * bit) for bit in held]), training.total(liked)
        usual = (counts.sum(axis=1, keepdims=True) + 0.5) / (likes.sum() + 1)
        alike = expected(training.topics.vectors, (counts - usual * likes).T, likes).T
        prior = np.clip(usual + alike, usual / 3, (1 + usual) / 2)
        chance = (counts + CONTEXT_DOUBT * prior) / (likes + CONTEXT_DOUBT)
        present, absent = np.log(chance / usual), np.log((1 - chance) / (1 - usual))
        return cls(names, present, absent, counts / np.maximum(likes, 1), usual[:, 0])

    def features(self, asked: Asked) -> list[Array | None]:
        if not asked.contexts.any():
            return [None, None]
        named = context_bits(asked.contexts, len(self.names)).astype(np.float32)
        return [named @ self.present, (named.max(axis=1, keepdims=True) - named) @ self.absent]

    def describer(self, asked: Asked) -> Describer:
        named = [context for context in range(len(self.names)) if int(asked.contexts[0]) >> context & 1]

        def describe(item: int) -> Claim | None:
            for context in sorted(named, key=lambda context: -self.present[context, item]):
                share, usual = float(self.shares[context, item]), float(self.usual[context])
                if self.present[context, item] > 0.1 and share > usual + 0.01:
                    text = f"{share:.0%} of its good reviews, against {usual:.0%} overall"
                    return Claim("context", f"often chosen for {literal(self.names[context])}: {text}")
            return None

        return describe


@dataclass(frozen=True)
class AspectSignal(Signal):
    """Opinions of each aspect, weighted by how much this context and this user speak of the aspect."""

    WEIGHTS: ClassVar = {"opinions": Weight(0.3, 0.1, stranger=0.5)}

    opinions: Array  # aspects × items: above the typical, smoothed
    usual: Array  # The share of reviews that give an opinion of each aspect
    stress: Array  # contexts × aspects: the logarithm of that share's lift in each context

    @classmethod
    def of(cls, training: Training) -> Self:
        records, contexts = training.records, len(training.corpus.evidence.contexts)
        opinions = np.zeros((records.opinions.shape[1], training.n_items), np.float32)
        for aspect, scores in enumerate(records.opinions.T):
            opinions[aspect] = training.mean(np.tanh(scores / 2), 10)
        sample = np.flatnonzero(training.kept)[:: len(records) // 50_000 + 1]
        spoken = (records.opinions[sample] != 0).astype(np.float32)
        named = context_bits(records.contexts[sample], contexts).astype(np.float32)
        usual = (spoken.sum(axis=0) + 1) / (len(sample) + 1)
        stress = np.log((named.T @ spoken / usual + 20) / (named.sum(axis=0) + 20)[:, None])
        # Reviews that name a context are longer, and so speak more of everything.
        return cls(opinions, usual, stress - stress.sum(axis=1, keepdims=True) / max(len(usual), 1))

    def importance(self, asked: Asked) -> Array:
        """Queries × aspects."""
        importance = np.exp(
            2 * context_bits(asked.contexts, len(self.stress)).astype(np.float32) @ self.stress
        )
        return (
            importance * (1 + asked.mean((asked.history.opinions != 0) - self.usual))
            if asked.personal
            else importance
        )

    def features(self, asked: Asked) -> list[Array]:
        return [self.importance(asked) @ self.opinions]

    def describer(self, asked: Asked) -> Describer:
        return lambda item: None  # Ranking words the aspects itself.
