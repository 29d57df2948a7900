"""Words that hint at a context, learned from the reviews' context column."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.mining.contexts import declared_contexts
from saywhy.mining.domain import Domain
from saywhy.mining.sample import Sample

LEAST_USES = 10
SURE = 3.0  # Standard errors
MOST_HINTS = 50  # For each context


def with_context_hints(domain: Domain, sample: Sample) -> Domain:
    """The domain with more hints: words hint at a context if most of their reviews declare it."""
    declared, tokens = declared_contexts(sample, domain), sample.tokens
    if not declared.any():
        return domain
    size, review = len(tokens.words), sample.sentence_review.repeat(np.diff(tokens.sentence_bounds))
    usable = (declared[review] != 0) & (tokens.words.each(str.isalpha) & (sample.uses >= LEAST_USES))[
        tokens.word
    ]
    paired = np.flatnonzero(usable[:-1] & usable[1:] & (review[:-1] == review[1:]))
    pairs, pair = np.unique(
        tokens.word[paired].astype(np.int64) * size + tokens.word[paired + 1], return_inverse=True
    )
    cells = np.append(tokens.word[usable], size + pair), np.append(review[usable], review[paired])
    uses = csr_array((np.ones(len(cells[0]), bool), cells), (size + len(pairs), len(declared)))
    reviews, grown = np.diff(uses.indptr), {}
    for index, (name, words) in enumerate(domain.context_words.items()):
        has = (declared >> index & 1).astype(np.float32)
        halfway = (1 + has.sum() / np.count_nonzero(declared)) / 2  # From its usual share to certainty
        sure = (_at_least(uses @ has, reviews) >= halfway) & (reviews >= LEAST_USES)
        sure[size:] &= ~sure[pairs // size] & ~sure[pairs % size]
        best = np.argsort(-reviews * sure, kind="stable")[: min(MOST_HINTS, sure.sum())]
        grown[name] = replace(words, hints=tuple(dict.fromkeys([*words.hints, *sample.spell(best, pairs)])))
    return replace(domain, context_words=grown)


def _at_least(hits: Array, trials: Array) -> Array:
    """The lower end of Wilson's interval for a share."""
    spread = SURE * np.sqrt(hits * (trials - hits) / np.maximum(trials, 1) + SURE**2 / 4)
    return (hits + SURE**2 / 2 - spread) / (trials + SURE**2)
