"""Which contexts each clause speaks of."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.batches import Batch
from saywhy.mining.contexts import carry_forward, declared_contexts, unite
from saywhy.mining.domain import Domain
from saywhy.mining.learned.clauses import Clauses, Role
from saywhy.mining.matcher import VETO, Matcher, Matches
from saywhy.mining.wording import expand
from saywhy.text.tokens import Tag, Tokens


@dataclass(frozen=True)
class Settings:
    judged_within: int = 6  # "A great place for a family": the tokens from the adjective to the context
    if_within: int = 8  # Tokens after an "if" are only supposed.


SETTINGS = Settings()


class Scopes(NamedTuple):
    suited: Array  # Per clause: whether it judges the item for a context, as in "good for families"
    clause_contexts: Array
    sentence_contexts: Array
    review_contexts: Array


class ContextFinder:
    """A reviewer states a context ("my wife and I") for the whole review, or imagines one for a clause."""

    def __init__(self, domain: Domain) -> None:
        listed = list(enumerate(domain.context_words.values()))
        entries = [
            (phrase, c, field == "hints")
            for field in ("hints", "keywords", "phrases")
            for c, words in listed
            for phrase in expand(getattr(words, field))
        ]
        vetoes = [(phrase, VETO) for _, words in listed for phrase in expand(words.unless)]
        self._domain = domain
        self._matcher = Matcher([*((entry[0], index) for index, entry in enumerate(entries)), *vetoes])
        self._bit = np.array([1 << c for _, c, _ in entries], np.uint32)
        self._hinted = np.array([hinted for _, _, hinted in entries], bool)
        kinds = dict.fromkeys(words.kind for _, words in listed)
        self._kinds = [np.uint32(sum(1 << c for c, words in listed if words.kind == kind)) for kind in kinds]
        self._includes = [
            (np.uint32(1 << c), np.uint32(domain.context_bits(words.includes)))
            for c, words in listed
            if words.includes
        ]

    def find(self, batch: Batch, clauses: Clauses) -> Scopes:
        review_of, found = batch.sentence_review, self._matcher.find(batch.tokens)
        clause, hinted = clauses.of(found.first), self._hinted[found.label]
        suited, imagined, absent = _senses(found, hinted, batch.tokens, clauses)
        sentence = clauses.sentence[clause]
        review = review_of[sentence]
        bit = self._bit[found.label] * (batch.readable[review] & ~absent)

        declared = declared_contexts(batch, self._domain)
        told = (unite(bit * ~(imagined | hinted), review, len(declared)) | declared)[review]
        for kind in self._kinds:
            bit[hinted & (bit & kind != 0) & (told & kind != 0)] = 0
        for context, included in self._includes:
            bit[~imagined & (bit & included != 0) & (told & context != 0)] = context
        stated = unite(bit * ~imagined, sentence, len(review_of))
        background = self._spread(stated, declared[review_of], review_of)

        own = unite(bit * imagined, clause, len(clauses.start))
        stretch = _stretches(own, clauses.continues)
        in_stretch = unite(own, stretch, len(own))[stretch]
        return Scopes(
            unite(bit * suited, stretch[clause], len(own))[stretch] != 0,
            self._over(in_stretch, background[clauses.sentence]),
            self._over(unite(bit * imagined, sentence, len(review_of)), background),
            declared | unite(bit * ~imagined, review, len(declared)),
        )

    def _spread(self, stated: Array, declared: Array, review: Array) -> Array:
        """Of each kind, a sentence has its own contexts, or the column's, or the last stated, or the next."""
        spread = np.zeros_like(stated)
        for kind in self._kinds:
            own, given = stated & kind, declared & kind
            nearest = carry_forward(carry_forward(own, review)[::-1], review[::-1])[::-1]
            spread |= np.where((own == 0) & (given != 0), given, nearest)
        return spread

    def _over(self, own: Array, background: Array) -> Array:
        """A context hides the others of its kind."""
        contexts, some = background.copy(), np.flatnonzero(own)
        for kind in self._kinds:
            hiding = some[own[some] & kind != 0]
            contexts[hiding] = contexts[hiding] & ~kind | own[hiding] & kind
        return contexts


def _senses(found: Matches, hinted: Array, tokens: Tokens, clauses: Clauses) -> tuple[Array, Array, Array]:
    """Whether the item is judged for each context, whether it is only imagined, and whether it is denied."""
    clause = clauses.of(found.first)
    start = clauses.start[clause]
    # "Fun with friends" is judged before its "with".
    reach = clauses.start[clause - ((clauses.role[start] == Role.WITH) & clauses.continues[clause])]
    before = np.maximum(found.first - np.arange(1, SETTINGS.if_within + 1)[:, None], reach)
    role, inside = clauses.role[before], np.minimum(found.first + np.arange(2)[:, None], found.last)
    denying = role == Role.NO
    near = (role[0] == Role.FOR) | ((role[1] == Role.FOR) & (role[0] == Role.ANY))
    meant_for = near | (clauses.role[inside] == Role.FOR).any(0)
    judged = (denying | ((tokens.tag[before] == Tag.ADJECTIVE) & (before < found.first)))[
        : SETTINGS.judged_within
    ].any(0)
    suited = ((meant_for & judged) | (clauses.role[found.last] == Role.FOR)) & ~hinted  # Or "kid-friendly"
    imagined = suited | (role == Role.IF).any(0)
    suited |= judged & (role[0] == Role.WITH)
    return suited, imagined, denying[:2].any(0) & ~suited


def _stretches(imagined: Array, continues: Array) -> Array:
    """Runs of clauses. One ends with its sentence, at a "but", and where a second context is imagined."""
    starts = ~continues
    some = np.flatnonzero(imagined)
    run = np.cumsum(starts, dtype=np.int32)[some]
    starts[some[1:][run[1:] == run[:-1]]] = True
    return np.cumsum(starts, dtype=np.int32) - 1
