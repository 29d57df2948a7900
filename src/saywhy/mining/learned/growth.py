"""More words for a domain, from the reviews: terms, words that imply an aspect, and signs of a context."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.mining.contexts import declared_contexts
from saywhy.mining.domain import Domain
from saywhy.mining.learned.clauses import Clauses
from saywhy.mining.learned.targets import Targets
from saywhy.mining.sample import Sample
from saywhy.mining.wording import expand, words_of
from saywhy.text.tokens import Tag

LEAST_USES = 10
AMPLE = 15  # An aspect with so many terms has more to lose than to gain from guesses.
ALIKE, VERY_ALIKE, MARGIN = 0.4, 0.65, 0.08  # Cosines, with an aspect's two nearest terms
LOYAL, LIFT, ATTACHED = 0.7, 2.0, 0.15
SURE = 3.0  # Standard errors
MOST_SIGNS = 50


def grow(domain: Domain, sample: Sample, clauses: Clauses) -> Domain:
    sparse = np.array(
        [len(list(expand(words.seeds + words.terms))) < AMPLE for words in domain.aspect_words.values()]
    )
    aspect, likeness = _alike_nouns(domain, sample)
    domain = _extended(domain, "terms", sample.nouns.names, aspect, sparse[aspect] & (likeness >= ALIKE))
    domain = _extended(domain, "hints", sample.nouns.names, aspect, likeness >= VERY_ALIKE)
    wanting = sparse & [not words.implied for words in domain.aspect_words.values()]
    if wanting.any():
        aspect, loyal = _loyal_adjectives(domain, sample, clauses)
        domain = _extended(domain, "hints", sample.tokens.words, aspect, loyal & wanting[aspect])
    return _with_declared_signs(domain, sample)


def _alike_nouns(domain: Domain, sample: Sample) -> tuple[Array, Array]:
    """For each noun, the aspect whose terms are most like it, and how like, or 0 if another is close."""
    nouns = sample.nouns
    number = {words_of(name): noun for noun, name in enumerate(nouns.names)}
    lists = [*(words.seeds + words.terms for words in domain.aspect_words.values()), domain.ignore]
    likeness = np.zeros((len(nouns.names), len(lists)))
    for column, listed in enumerate(lists):
        if known := sorted({number[words] for words in map(words_of, expand(listed)) if words in number}):
            likeness[:, column] = np.sort(nouns.vectors @ nouns.vectors[known].T)[:, -2:].mean(1)
    best = likeness[:, :-1].max(1)
    clear = (best - np.sort(likeness)[:, -2] >= MARGIN) & (np.bincount(nouns.noun) >= LEAST_USES)
    return likeness[:, :-1].argmax(1), best * clear


def _loyal_adjectives(domain: Domain, sample: Sample, clauses: Clauses) -> tuple[Array, Array]:
    """For each word, the aspect that it describes most, and whether it seldom describes another."""
    tokens, targets = sample.tokens, Targets(domain)
    found = targets.find(tokens, clauses, np.zeros(len(clauses.link), bool))
    about = np.zeros((len(clauses.link), len(domain.aspects)), np.float32)
    about[clauses.clause[found.last], targets.aspect[found.label]] = 1
    at = np.flatnonzero(tokens.tag == Tag.ADJECTIVE)
    uses = csr_array(
        (np.ones(len(at), np.float32), (tokens.word[at], clauses.clause[at])), (len(tokens.words), len(about))
    )
    together, attached = uses @ about, uses @ about.any(1)
    aspect, share = together.argmax(1), _at_least(together.max(1), attached)
    usual = about.sum(0) / max(about.any(1).sum(), 1)
    reviews = sample.count_reviews(tokens.word[at], clauses.sentence[clauses.clause[at]], len(tokens.words))
    enough = (attached >= ATTACHED * sample.uses) & (reviews >= LEAST_USES)
    return aspect, enough & (share >= np.maximum(LOYAL, LIFT * usual[aspect])) & ~sample.proper


def _with_declared_signs(domain: Domain, sample: Sample) -> Domain:
    """Words hint at a context if the context column gives it to most of the reviews that use them."""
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
        best = np.argsort(-reviews * sure, kind="stable")[: min(MOST_SIGNS, sure.sum())]
        grown[name] = replace(words, hints=tuple(dict.fromkeys([*words.hints, *sample.spell(best, pairs)])))
    return replace(domain, context_words=grown)


def _at_least(hits: Array, trials: Array) -> Array:
    """The lower end of Wilson's interval for a share."""
    spread = SURE * np.sqrt(hits * (trials - hits) / np.maximum(trials, 1) + SURE**2 / 4)
    return (hits + SURE**2 / 2 - spread) / (trials + SURE**2)


def _extended(domain: Domain, field: str, words: list[str], aspect: Array, chosen: Array) -> Domain:
    """With the chosen words that are new to it added to a list of their aspects."""
    grown = {}
    for index, (name, listed) in enumerate(domain.aspect_words.items()):
        new = [words[w] for w in np.flatnonzero(chosen & (aspect == index)) if not domain.knows(words[w])]
        grown[name] = replace(listed, **{field: (*getattr(listed, field), *new)})  # type: ignore[arg-type]
    return replace(domain, aspect_words=grown)
