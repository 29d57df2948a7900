"""What the text of reviews says: which items are described alike, and who writes like whom."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, owners
from saywhy.methods.base import Claim
from saywhy.methods.blend.audience import Audience
from saywhy.methods.blend.links import follow, neighbours, softened, trace
from saywhy.methods.blend.signal import Asked, Describer, Signal, Training, Weight, standardised
from saywhy.methods.likeness import keep_largest, unit, unit_rows

RARE = 50  # A rare term sets apart at most this many items.
SHOWN_TERMS = 3
ALIKE = 0.2  # The least cosine of two items that are said to be described alike.
P = dict(doubt=30, blur=3)


def _rarity(terms: csr_array) -> Array:
    return np.log((terms.shape[0] + 1) / (np.bincount(terms.indices, minlength=terms.shape[1]) + 0.5)).astype(
        np.float32
    )


def _rare(terms: csr_array) -> csr_array:
    """Items × terms: the rare ones, in rows that were of length 1 with the others."""
    weighted = terms.copy()
    weighted.data *= _rarity(terms)[terms.indices]
    unit_rows(weighted).data[np.bincount(terms.indices)[terms.indices] > RARE] = 0
    weighted.eliminate_zeros()
    return weighted


def _strongest(terms: csr_array, item: int, weights: Array) -> tuple[int, ...]:
    """The item's terms that have most weight, given a weight for each term of the vocabulary."""
    cells = slice(*terms.indptr[item : item + 2].tolist())
    own = terms.indices[cells]
    strength = weights[own] * terms.data[cells]
    best = (-strength).argsort(kind="stable")[:SHOWN_TERMS]
    return tuple(own[best[strength[best] > 0]].tolist())


@dataclass(frozen=True)
class DescriptionSignal(Signal):
    """Items that reviewers describe as they describe those of the history."""

    WEIGHTS: ClassVar = {
        "topics": Weight(0.3),
        "nearest": Weight(0.1),
        "rare terms": Weight(0.1),
        "rare root": Weight(0.0, -9),
        "audience": Weight(0.2),
        "broad audience": Weight(0.2),
        "audience's angle": Weight(0.2),
    }

    terms: csr_array
    vectors: Array
    pairs: csr_array  # items × items: the squared cosine of their rare terms
    audience: Audience

    @classmethod
    def of(cls, training: Training) -> Self | None:
        topics, item = training.topics, training.records.item
        if not topics.terms.nnz:
            return None
        rare = _rare(topics.terms)
        audience = Audience.of(training, lambda rows: topics.vectors[item[rows]], P["doubt"], P["blur"])
        return cls(topics.terms, topics.vectors, neighbours(rare, rare.T.tocsr()).power(2), audience)

    def features(self, asked: Asked) -> list[Array]:
        item = asked.history.item
        vectors = self.vectors[item]
        near = follow(self.pairs, item, asked.pull, asked.owner, len(asked))
        return [
            standardised(asked.mean(vectors) @ self.vectors.T),
            standardised(np.maximum.reduceat(vectors @ self.vectors.T, asked.starts)),
            softened(near),
            np.sqrt(near / np.sqrt(asked.size)),
            *self.audience.features(asked, vectors),
        ]

    def describer(self, asked: Asked) -> Describer:
        history = asked.history.item
        vectors = self.vectors[history]

        @cache
        def weights(item: int) -> Array:
            cells, dense = (
                slice(*self.terms.indptr[item : item + 2]),
                np.zeros(self.terms.shape[1], np.float32),
            )
            dense[self.terms.indices[cells]] = self.terms.data[cells]
            return dense

        def describe(item: int) -> Claim | None:
            likeness = (vectors @ self.vectors[item]) * (history != item)
            row = (likeness * asked.pull).argmax()
            source = int(history[row])
            if likeness[row] > ALIKE and (terms := _strongest(self.terms, item, weights(source))):
                return Claim("terms", "reviewers describe it like {items}: {terms}", (source,), terms)
            return None

        return describe


@dataclass(frozen=True)
class WordSignal(Signal):
    """Items that suit the words of the user's own reviews."""

    WEIGHTS: ClassVar = {
        "rare terms": Weight(0.1),
        "rare soft": Weight(0, -9),
        "rare raw": Weight(0, -9),
        "topics": Weight(0, -9),
        "audience": Weight(0.2),
        "broad audience": Weight(0.2),
        "audience's angle": Weight(0.1),
    }

    terms: csr_array
    directions: Array  # terms × topics
    postings: csr_array  # terms × items, for rare terms
    audience: Audience
    vectors: Array

    @classmethod
    def of(cls, training: Training) -> Self | None:
        topics, written = training.topics, training.records.terms
        if not topics.terms.nnz:
            return None
        audience = Audience.of(
            training, lambda rows: unit(written[rows] @ topics.directions), P["doubt"], P["blur"]
        )
        return cls(topics.terms, topics.directions, _rare(topics.terms).T.tocsr(), audience, topics.vectors)

    def features(self, asked: Asked) -> list[Array]:
        written = asked.history.terms
        row = owners(written.indptr)
        rare = follow(self.postings, written.indices, asked.pull[row], asked.owner[row], len(asked))
        vectors = unit(written @ self.directions)
        return [
            standardised(rare.copy()),
            softened(rare),
            rare / np.sqrt(asked.size),
            standardised(asked.mean(vectors) @ self.vectors.T),
            *self.audience.features(asked, vectors),
        ]

    def describer(self, asked: Asked) -> Describer:
        used = np.zeros(self.terms.shape[1], np.float32)
        used[asked.history.terms.indices] = 1

        def describe(item: int) -> Claim | None:
            terms = _strongest(self.terms, item, used)
            return Claim("words", "its reviewers use words of yours: {terms}", terms=terms) if terms else None

        return describe


@dataclass(frozen=True)
class MentionSignal(Signal):
    """Items whose reviews name those of the history, or are named by them."""

    WEIGHTS: ClassVar = {"mentions": Weight(0.5)}

    pairs: csr_array

    @classmethod
    def of(cls, training: Training) -> Self | None:
        mentions, items = training.corpus.evidence.mentions, training.n_items
        if not mentions.nnz:
            return None
        review = owners(mentions.indptr)
        cells = (training.records.item[review], mentions.indices)
        named = csr_array((training.kept[review].astype(np.float32), cells), shape=(items, items))
        pairs = keep_largest((named + named.T).tocsr(), RARE)
        total = pairs.sum(axis=1) + 1
        pairs.data = np.sqrt(pairs.data / np.sqrt(total[owners(pairs.indptr)] * total[pairs.indices]))
        return cls(pairs)

    def features(self, asked: Asked) -> list[Array]:
        return [follow(self.pairs, asked.history.item, asked.pull, asked.owner, len(asked))]

    def describer(self, asked: Asked) -> Describer:
        history = asked.history.item
        leading = trace(self.pairs, history, asked.pull)

        def describe(item: int) -> Claim | None:
            sources = tuple(history[leading(item)[:2]].tolist())
            return Claim("mentions", "reviewers mention it alongside {items}", sources) if sources else None

        return describe
