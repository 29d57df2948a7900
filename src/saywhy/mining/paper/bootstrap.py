"""Aspect terms grown from seeds by chi-square, as in Wang, Lu and Zhai (2010)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.mining.domain import AspectWords, Domain
from saywhy.mining.matcher import Matcher
from saywhy.mining.paper.nouns import Nouns
from saywhy.mining.sample import Sample
from saywhy.mining.wording import expand, words_of
from saywhy.text.stems import stem


@dataclass(frozen=True)
class BootstrapSettings:
    form_share: float = 1e-4  # Another form of a seed must be this share of all tokens,
    form_uses: int = 10  # and be used this often.
    rounds: int = 7
    terms_per_round: int = 5
    chi_square: float = 10.83  # With one degree of freedom, at the 0.001 level
    lift: float = 2.5  # How much likelier a term makes its aspect's seeds, at least


SETTINGS = BootstrapSettings()


def bootstrap(domain: Domain, sample: Sample) -> Domain:
    """The domain with the terms that were found among its seeds, and without its other lists of terms."""
    seeds = [list(expand(words.seeds)) for words in domain.aspect_words.values()]
    if not domain.fixed:
        _add_inflections(seeds, sample)
        _add_nouns(seeds, sample)
    grown = {
        name: AspectWords(tuple(listed), attribute=words.attribute)
        for (name, words), listed in zip(domain.aspect_words.items(), seeds, strict=True)
    }
    return replace(domain, aspect_words=grown, ignore=(), topics={}, fixed=True)


def _add_inflections(seeds: list[list[str]], sample: Sample) -> None:
    """A seed stands for the common words with its stem: "cleaning" for "clean"."""
    tokens, aspect_of = sample.tokens, {s: listed for listed in seeds for s in stem(listed)}
    common = np.flatnonzero(
        (sample.uses >= SETTINGS.form_share * sample.uses.sum()) & (sample.uses >= SETTINGS.form_uses)
    )
    for word in np.unique(sample.usual[common]):
        listed = aspect_of.get(tokens.stems[word])
        if listed and words_of(tokens.words[word]) not in map(words_of, listed):
            listed.append(tokens.words[word])


def _add_nouns(seeds: list[list[str]], sample: Sample) -> None:
    nouns, tokens = Nouns.of(sample), sample.tokens
    found = Matcher((seed, aspect) for aspect, listed in enumerate(seeds) for seed in listed).find(tokens)
    hits = np.zeros((len(tokens.sentence_bounds) - 1, len(seeds)), np.int32)
    np.add.at(hits, (np.searchsorted(tokens.sentence_bounds, found.first, "right") - 1, found.label), 1)
    cells, shape = (nouns.noun, nouns.sentence), (len(nouns.names), len(hits))
    present = csr_array((np.ones(len(nouns.noun), bool), cells), shape).astype(np.int32)

    def dependence() -> tuple[Array, Array]:
        # A sentence goes to the aspect with most hits, or to each of those that tie.
        given = (hits == hits.max(1, keepdims=True)) & (hits > 0)
        both, with_term, in_aspect = present @ given, present.sum(1), given.sum(0)
        lift = both * float(len(hits)) / np.maximum(np.outer(with_term, in_aspect), 1)
        return chi_square(both, with_term, in_aspect, len(hits)), lift

    # A term must lean towards the seeds themselves, or "price" drifts to "night" and on to "september".
    scores, lift = dependence()
    eligible = (
        (scores == scores.max(1, keepdims=True)) & (scores > SETTINGS.chi_square) & (lift >= SETTINGS.lift)
    )
    taken = {words_of(seed) for listed in seeds for seed in listed}
    # "Wine list" adds nothing to "wine".
    eligible[[bool(taken & {words, words[:1], words[1:]}) for words in map(words_of, nouns.names)]] = False
    for _ in range(SETTINGS.rounds):
        for aspect, listed in enumerate(seeds):
            candidates = np.flatnonzero(eligible[:, aspect])
            best = candidates[
                np.argsort(-scores[candidates, aspect], kind="stable")[: SETTINGS.terms_per_round]
            ]
            listed += [nouns.names[noun] for noun in best]
            hits[:, aspect] += present[best].sum(0)
            eligible[best] = False
        if not eligible.any():
            break
        scores = dependence()[0]


def chi_square(both: Array, with_term: Array, in_aspect: Array, sentences: int) -> Array:
    """Terms × aspects, from counts of sentences. It is 0 for a term that avoids the aspect."""
    terms, aspects = with_term.astype(float)[:, None], in_aspect.astype(float)
    excess = np.maximum(both * float(sentences) - terms * aspects, 0)
    return (
        sentences * excess**2 / np.maximum(terms * (sentences - terms) * aspects * (sentences - aspects), 1)
    )
