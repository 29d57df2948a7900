"""How much each aspect matters in each context (section 4.3)."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, unpack_bits
from saywhy.methods.contextual.settings import SETTINGS
from saywhy.mining.evidence import Evidence

Weighting = Literal["chi", "ig", "mi", "frequency"]
CHUNK = 1 << 19  # Sentences are counted this many at a time, which bounds the memory.


@dataclass(frozen=True)
class TermCounts:
    """How aspect terms and contexts share sentences. Every array broadcasts to terms × contexts.

    Counts are floats, since Eq. 11 overflows integers.
    """

    aspect: Array  # Of each term. A word that is used for two aspects is two terms.
    uses: Array  # Times that the term occurs.
    uses_within: Array  # Those in the context's sentences.
    holding: Array  # Sentences that hold the term.
    holding_within: Array
    within: Array  # Sentences of the context.
    sentences: int

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        aspects, sentences = len(evidence.aspects), len(evidence.sentences.contexts)
        terms = (int(evidence.opinions.term.max(initial=0)) + 1) * aspects
        chunks = (_count(evidence, start, terms) for start in range(0, sentences + 1, CHUNK))
        totals = (np.sum(counts, axis=0) for counts in zip(*chunks, strict=True))
        uses, uses_within, holding, holding_within, within = totals
        return cls(np.arange(terms) % aspects, uses, uses_within, holding, holding_within, within, sentences)


def _count(evidence: Evidence, start: int, terms: int) -> list[Array]:
    """The five arrays of counts, in one chunk of sentences."""
    found, labels = evidence.opinions, evidence.sentences.contexts[start : start + CHUNK]
    first, last = np.searchsorted(found.sentence, np.array([start, start + CHUNK], found.sentence.dtype))
    rows = first + np.flatnonzero(found.aspect[first:last] >= 0)
    term = found.term[rows] * len(evidence.aspects) + found.aspect[rows]
    uses = csr_array((np.ones_like(term), (found.sentence[rows] - start, term)), shape=(len(labels), terms))
    # One pass over the sentences that have a context leaves a few hundred sets of contexts.
    labelled = np.flatnonzero(labels)
    sets, sizes = np.unique(labels[labelled], return_counts=True)
    cells = (np.searchsorted(sets, labels[labelled]), labelled)
    in_set = csr_array((np.ones(len(labelled), np.int32), cells), shape=(len(sets), len(labels)))
    members = unpack_bits(sets, len(evidence.contexts)).astype(np.float64)

    def totals(counts: csr_array) -> tuple[Array, Array]:
        return counts.sum(axis=0)[:, None].astype(np.float64), (in_set @ counts).T @ members

    return [*totals(uses), *totals(uses.sign()), sizes @ members]


def ratio(top: Array, bottom: Array | float) -> Array:
    """A quotient that is 0 where the divisor is."""
    return top / np.where(bottom == 0, np.inf, bottom)


def mutual_information(counts: TermCounts) -> Array:
    """Mutual information (Eq. 9), clipped at 0."""
    lift = ratio(counts.holding_within * counts.sentences, counts.holding * counts.within)
    return np.log(np.maximum(lift, 1))


def information_gain(counts: TermCounts) -> Array:
    """Information gain (Eq. 10)."""

    def entropy(inside: Array, total: Array | float) -> Array:
        shares = ratio(np.stack([inside, total - inside]), total)
        return -total * (shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=0)

    gain = (
        entropy(counts.within, counts.sentences)
        - entropy(counts.holding_within, counts.holding)
        - entropy(counts.within - counts.holding_within, counts.sentences - counts.holding)
    )
    return ratio(gain.clip(0), counts.sentences)


def chi_square(counts: TermCounts) -> Array:
    """Chi-square (Eq. 11), with the paper's own definitions of its five counts."""
    d1, d2 = counts.uses_within, counts.uses - counts.uses_within
    d3 = counts.within - counts.holding_within
    d4 = counts.sentences - counts.holding - d3
    return ratio(d1.sum(axis=0) * (d1 * d4 - d2 * d3) ** 2, (d1 + d3) * (d2 + d4) * (d1 + d2) * (d3 + d4))


RELEVANCE = {"mi": mutual_information, "ig": information_gain, "chi": chi_square}


def aspect_frequencies(counts: TermCounts, aspects: int, weighting: Weighting) -> Array:
    """Aspects × contexts: Eq. 7, or Eq. 12 where its denominator is not 0."""
    uses = counts.uses_within
    if weighting != "frequency":
        weighted = uses * RELEVANCE[weighting](counts)
        uses = np.where(weighted.any(axis=0), weighted, uses)
    return ratio((counts.aspect == np.arange(aspects)[:, None]) @ uses, uses.sum(axis=0))


def deviation_weights(frequencies: Array) -> Array:
    """Context weights by deviation from the mean (Eq. 8).

    Eq. 8. A context in which no aspect is mentioned stays out of the mean, and its weights are 1.
    """
    weights, occurs = np.ones_like(frequencies), frequencies.any(axis=0)
    if occurs.any():
        seen = frequencies[:, occurs]
        # Rounding must not turn equal frequencies into deviations.
        z = ratio(seen - seen.mean(axis=1, keepdims=True), seen.std(axis=1, keepdims=True).round(12))
        size = np.abs(z).clip(1)
        weights[:, occurs] = np.where(z < 0, 1 / size, size).clip(*SETTINGS.weight_range)
    return weights


def context_weights(evidence: Evidence, weighting: Weighting = "chi") -> Array:
    """Aspects × contexts, from 0.1 to 3: above 1 where an aspect matters more than in other contexts."""
    return deviation_weights(aspect_frequencies(TermCounts.of(evidence), len(evidence.aspects), weighting))
