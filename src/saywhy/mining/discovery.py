"""Aspects found in the reviews themselves: groups of alike nouns that reviewers often judge."""

from dataclasses import replace

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.domain import AspectWords, Domain
from saywhy.mining.lexicon import own_lexicon
from saywhy.mining.miner import SEVERAL
from saywhy.mining.nouns import Nouns
from saywhy.mining.sample import Sample
from saywhy.text.tokens import Tag

CANDIDATES = 120
LARGEST = 10  # A larger group is split: one name cannot stand for it.
APART = 0.62  # Groups further apart than this, in mean cosine distance, are different aspects.
ITEM_ITSELF = 0.15  # A noun that follows "this" so often is what is reviewed, not an aspect of it.
SLIGHT = 0.02  # An aspect is judged at least this much, against the most judged one.
_LINKING = dict.fromkeys(("is", "are", "was", "were", "'s", "feel", "feels", "looks", "sounds"), 1)


def discover(domain: Domain, sample: Sample) -> Domain:
    """The domain with up to `domain.discover` more aspects, each named by its most judged noun."""
    if not domain.discover:
        return domain
    nouns = sample.nouns
    judged, after_this = _judged(nouns, sample)
    judged[[domain.knows(name) for name in nouns.names]] = 0
    best = np.argsort(-judged, kind="stable")[: min(CANDIDATES, np.count_nonzero(judged))]
    items = [
        noun
        for group in _groups(nouns, best, len(best))
        if after_this[group[0]] > ITEM_ITSELF
        for noun in group
    ]
    aspects = _groups(nouns, best[~np.isin(best, items)], LARGEST)
    aspects.sort(key=lambda group: -judged[group].sum())
    found = {
        nouns.names[group[0]]: AspectWords(tuple(nouns.names[noun] for noun in group))
        for group in aspects[: domain.discover]
        if judged[group].sum() >= SLIGHT * judged[aspects[0]].sum()
    }
    return replace(
        domain,
        aspect_words=domain.aspect_words | found,
        discover=0,
        ignore=(*domain.ignore, *(nouns.names[noun] for noun in items)),
    )


def _judged(nouns: Nouns, sample: Sample) -> tuple[Array, Array]:
    """How much each noun is judged, and the share of its uses that follow "this".

    An aspect is judged both ways, as in "a great story" and "the story is great"; "a great deal" is not.
    """
    tokens, size = sample.tokens, len(nouns.names)

    def among(table: dict[str, int], at: Array) -> Array:
        return tokens.words.lookup(table)[tokens.word.take(at, mode="clip")] != 0

    def opinion(at: Array) -> Array:
        return among(own_lexicon().signs(), at) & (tokens.tag.take(at, mode="clip") == Tag.ADJECTIVE)

    uses = np.bincount(nouns.noun, minlength=size)
    before = np.bincount(nouns.noun, opinion(nouns.first - 1), size)
    linked = among(_LINKING, nouns.last + 1) & (opinion(nouns.last + 2) | opinion(nouns.last + 3))
    after = np.bincount(nouns.noun, linked, size)
    judged = np.sqrt((before + 0.5) * (after + 0.5) * (before + after) / uses) * (before + after >= SEVERAL)
    return judged, np.bincount(nouns.noun, among({"this": 1}, nouns.first - 1), size) / uses


def _groups(nouns: Nouns, chosen: Array, largest: int) -> list[Array]:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(chosen) < 2:
        return list(chosen[:, None])
    vectors = nouns.vectors[chosen]
    distances = (1 - vectors @ vectors.T).clip(0)[np.triu_indices(len(vectors), 1)]
    tree = linkage(distances, "average")
    labels = fcluster(tree, 1, "monocrit", monocrit=np.maximum(tree[:, 2] / APART, tree[:, 3] / largest))
    return [chosen[labels == label] for label in np.unique(labels)]
