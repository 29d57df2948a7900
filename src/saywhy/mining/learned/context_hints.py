"""Words that hint at a context, learned from the reviews' context column."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.mining.contexts import declared_contexts
from saywhy.mining.domain import Domain
from saywhy.mining.sample import Sample


@dataclass(frozen=True)
class HintSettings:
    least_uses: int = 10
    margin: float = 3.0  # Standard errors
    most: int = 50  # For each context


SETTINGS = HintSettings()


def with_context_hints(domain: Domain, sample: Sample) -> Domain:
    """The domain with more hints: words hint at a context if most of their reviews declare it."""
    declared, tokens = declared_contexts(sample, domain), sample.tokens
    if not declared.any():
        return domain
    size, review = len(tokens.words), sample.sentence_review.repeat(np.diff(tokens.sentence_bounds))
    usable = (declared[review] != 0) & (
        tokens.words.each(str.isalpha) & (sample.uses >= SETTINGS.least_uses)
    )[tokens.word]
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
        sure = (_at_least(uses @ has, reviews) >= halfway) & (reviews >= SETTINGS.least_uses)
        sure[size:] &= ~sure[pairs // size] & ~sure[pairs % size]
        best = np.argsort(-reviews * sure, kind="stable")[: min(SETTINGS.most, sure.sum())]
        grown[name] = replace(words, hints=tuple(dict.fromkeys([*words.hints, *sample.spell(best, pairs)])))
    return replace(domain, context_words=grown)


def _at_least(hits: Array, trials: Array) -> Array:
    """The lower end of Wilson's interval for a share."""
    spread = SETTINGS.margin * np.sqrt(
        hits * (trials - hits) / np.maximum(trials, 1) + SETTINGS.margin**2 / 4
    )
    return (hits + SETTINGS.margin**2 / 2 - spread) / (trials + SETTINGS.margin**2)
