"""Aspect terms grown from seeds by chi-square, as in Wang, Lu and Zhai (2010)."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.mining.domain import AspectWords, Domain
from saywhy.mining.matcher import Matcher
from saywhy.mining.sample import Sample
from saywhy.mining.wording import expand, words_of

ROUNDS = 6
TERMS_PER_ROUND = 5
SIGNIFICANT = 10.83  # Chi-square with one degree of freedom, at the 0.001 level
LIFT = 3  # How much likelier a term makes its aspect, at least. Without this, "price" drifts to "september".


def bootstrap(domain: Domain, sample: Sample) -> Domain:
    """The domain with nothing but seeds and keywords, and with the terms that were found among its seeds."""
    nouns, tokens = sample.nouns, sample.tokens
    seeds = [list(expand(words.seeds)) for words in domain.aspect_words.values()]
    found = Matcher((seed, aspect) for aspect, listed in enumerate(seeds) for seed in listed).find(tokens)
    hits = np.zeros((len(tokens.sentence_bounds) - 1, len(seeds)), np.int32)
    np.add.at(hits, (np.searchsorted(tokens.sentence_bounds, found.first, "right") - 1, found.label), 1)
    shape = len(nouns.names), len(hits)
    present = csr_array((np.ones(len(nouns.noun), bool), (nouns.noun, nouns.sentence)), shape).astype(
        np.int32
    )
    taken = {words_of(seed) for listed in seeds for seed in listed}
    free = np.array([words_of(name) not in taken for name in nouns.names], bool)

    for _ in range(0 if domain.fixed else ROUNDS):
        # A sentence goes to the aspect with most hits, or to each of those that tie.
        given = (hits == hits.max(1, keepdims=True)) & (hits > 0)
        both, with_term = present @ given, present.sum(1)
        scores = chi_square(both, with_term, given.sum(0), len(hits))
        scores *= both * float(len(hits)) >= LIFT * np.outer(with_term, given.sum(0))
        eligible = free[:, None] & (scores == scores.max(1, keepdims=True)) & (scores > SIGNIFICANT)
        if not eligible.any():
            break
        for aspect, listed in enumerate(seeds):
            candidates = np.flatnonzero(eligible[:, aspect] & free)
            best = candidates[np.argsort(-scores[candidates, aspect], kind="stable")[:TERMS_PER_ROUND]]
            listed += [nouns.names[noun] for noun in best]
            hits[:, aspect] += present[best].sum(0)
            free[best] = False
    grown = {name: AspectWords(tuple(listed)) for name, listed in zip(domain.aspects, seeds, strict=True)}
    return replace(domain, aspect_words=grown, ignore=(), fixed=True)


def chi_square(both: Array, with_term: Array, in_aspect: Array, sentences: int) -> Array:
    """Terms × aspects, from counts of sentences. It is 0 for a term that avoids the aspect."""
    terms, aspects = with_term.astype(float)[:, None], in_aspect.astype(float)
    excess = np.maximum(both * float(sentences) - terms * aspects, 0)
    return (
        sentences * excess**2 / np.maximum(terms * (sentences - terms) * aspects * (sentences - aspects), 1)
    )
