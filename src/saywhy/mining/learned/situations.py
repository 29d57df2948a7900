"""Which contexts each clause speaks of."""

from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.contexts import carry_forward, declared_contexts, unite
from saywhy.mining.domain import Domain
from saywhy.mining.learned.clauses import Clauses, Link, Mood, Role
from saywhy.mining.matcher import VETO, Matcher, Matches
from saywhy.mining.miner import Batch
from saywhy.mining.wording import expand
from saywhy.text.tokens import Tag

JUDGED_WITHIN = 4  # "A great place for a family": the tokens from the adjective to the "for"


class Situated(NamedTuple):
    suited: Matches  # Phrases such as "for families", in which the item is judged for a context
    stretch: Array  # Per clause: the number of its run of clauses that speak of the same contexts
    clause_contexts: Array
    sentence_contexts: Array
    review_contexts: Array


class Situations:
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
        self.phrases = tuple(phrase for phrase, _, _ in entries)
        self._domain = domain
        self._matcher = Matcher([*((phrase, index) for index, phrase in enumerate(self.phrases)), *vetoes])
        self._bit = np.array([1 << c for _, c, _ in entries], np.uint32)
        self._hinted = np.array([hinted for _, _, hinted in entries], bool)
        kinds = dict.fromkeys(words.kind for _, words in listed)
        self._kinds = [np.uint32(sum(1 << c for c, words in listed if words.kind == kind)) for kind in kinds]
        self._includes = [
            (np.uint32(1 << c), np.uint32(domain.context_bits(words.includes)))
            for c, words in listed
            if words.includes
        ]

    def find(self, batch: Batch, clauses: Clauses) -> Situated:
        review_of, role = batch.sentence_review, clauses.role
        found = self._matcher.find(batch.tokens)
        clause = clauses.clause[found.first]
        before = np.maximum(found.first - np.arange(JUDGED_WITHIN + 2)[:, None], clauses.bounds[clause])
        meant_for = (role[[*before[:2], np.maximum(found.last - 1, found.first)]] == Role.FOR).any(0)
        judged = ((batch.tokens.tag[before[1:]] == Tag.ADJECTIVE) | (role[before[1:]] == Role.NO)).any(0)
        hinted = self._hinted[found.label]
        suited = ((meant_for & judged) | (role[found.last] == Role.FOR)) & ~hinted
        imagined = suited | (clauses.mood[found.first] == Mood.SUPPOSED)
        suited |= judged & (role[before[1]] == Role.WITH)  # "Fun with friends" is stated too.
        absent = (role[before[1:3]] == Role.NO).any(0) & ~suited  # "Without the kids"
        sentence = clauses.sentence[clause]
        review = review_of[sentence]
        bit = self._bit[found.label] * (batch.english[review] & ~absent)

        declared = declared_contexts(batch, self._domain)
        told = unite(bit * ~(imagined | hinted), review, len(declared)) | declared
        for kind in self._kinds:
            bit[hinted & (bit & kind != 0) & (told[review] & kind != 0)] = 0
        for context, included in self._includes:
            bit[~imagined & (bit & included != 0) & (told[review] & context != 0)] = context
        stated = unite(bit * ~imagined, sentence, len(review_of))
        background = np.zeros_like(stated)
        for kind in self._kinds:
            own, given = stated & kind, (declared & kind)[review_of]
            nearest = carry_forward(carry_forward(own, review_of)[::-1], review_of[::-1])[::-1]
            background |= np.where((own == 0) & (given != 0), given, nearest)

        own = unite(bit * imagined, clause, len(clauses.link))
        stretch = _stretches(own, clauses.link)
        in_stretch = unite(own, stretch, len(own))[stretch]
        return Situated(
            found.take(suited & (bit != 0)),
            stretch,
            self._over(in_stretch, background[clauses.sentence]),
            self._over(unite(bit * imagined, sentence, len(review_of)), background),
            declared | unite(bit * ~imagined, review, len(declared)),
        )

    def _over(self, own: Array, background: Array) -> Array:
        """A context hides the others of its kind."""
        contexts, some = background.copy(), np.flatnonzero(own)
        for kind in self._kinds:
            hiding = some[own[some] & kind != 0]
            contexts[hiding] = contexts[hiding] & ~kind | own[hiding] & kind
        return contexts


def _stretches(imagined: Array, link: Array) -> Array:
    """A stretch ends with its sentence, at a "but", and where a second context is imagined."""
    starts = link != Link.AND
    some = np.flatnonzero(imagined)
    run = np.cumsum(starts, dtype=np.int32)[some]
    starts[some[1:][run[1:] == run[:-1]]] = True
    return np.cumsum(starts, dtype=np.int32) - 1
