"""Opinions by distance from a lexicon's words, and contexts by keyword."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from saywhy.arrays import Array, bounds_of, gather, owners
from saywhy.mining.batches import Batch
from saywhy.mining.contexts import carry_forward, declared_contexts, unite
from saywhy.mining.domain import Domain
from saywhy.mining.lexicon import Lexicon, own_lexicon
from saywhy.mining.matcher import Matcher, Matches
from saywhy.mining.miner import Findings, Miner
from saywhy.mining.paper.bootstrap import bootstrap
from saywhy.mining.sample import Sample
from saywhy.mining.wording import expand
from saywhy.text.negation import negated
from saywhy.text.tokens import Tag, Tokens


@dataclass(frozen=True)
class PaperMiner(Miner):
    sample_tokens = 5_000_000  # The bootstrap finds fewer terms in less.

    lexicon: Lexicon

    @classmethod
    def learn(cls, sample: Sample, domain: Domain, lexicon: Lexicon | None) -> Self:
        domain = bootstrap(domain, sample)
        terms = tuple(term for words in domain.aspect_words.values() for term in words.seeds)
        return cls(domain, terms, terms, lexicon or own_lexicon())

    def read(self, batch: Batch) -> Findings:
        tokens, review = batch.tokens, batch.sentence_review
        sentence = owners(tokens.sentence_bounds)
        readable = batch.readable[review][sentence]
        carrier = readable & ((tokens.tag == Tag.ADJECTIVE) | (tokens.tag == Tag.ADVERB))
        sentiment = tokens.words.lookup(self._signs)[tokens.word] * carrier
        sentiment[negated(tokens)] *= -1

        terms = self._terms.find(tokens)
        terms = terms.take(readable[terms.first] & (tokens.tag[terms.last] != Tag.VERB))
        keywords = self._keywords.find(tokens)
        keywords = keywords.take(readable[keywords.first])
        # Rule (a): the contexts in the same sentence. Rule (b): else those of the nearest sentence before.
        own = unite(np.uint32(1) << keywords.label.astype(np.uint32), sentence[keywords.first], len(review))
        declared = declared_contexts(batch, self.domain)
        contexts = carry_forward(own, review)
        contexts = np.where(contexts != 0, contexts, declared[review])
        score, cue = _scores(
            terms, sentiment, tokens.words.lookup({"but": True}, bool)[tokens.word], sentence, tokens
        )
        return Findings(
            first=terms.first,
            last=terms.last,
            cue=cue,
            term=terms.label,
            topic=terms.label.astype(np.int16),
            aspect=self._term_aspects[terms.label],
            score=score,
            confidence=np.sqrt(np.tanh(3 * np.abs(score))),
            plainness=np.zeros_like(score),
            contexts=contexts[sentence[terms.first]],
            sentence_contexts=contexts,
            sentence_polarity=np.tanh(np.bincount(sentence, sentiment, len(review))).astype(np.float32),
            review_contexts=declared | unite(own, review, len(declared)),
        )

    @cached_property
    def _signs(self) -> dict[str, int]:
        return self.lexicon.signs()

    @cached_property
    def _terms(self) -> Matcher:
        return Matcher((term, index) for index, term in enumerate(self.terms))

    @cached_property
    def _term_aspects(self) -> Array:
        return owners(bounds_of([len(w.seeds) for w in self.domain.aspect_words.values()])).astype(np.int8)

    @cached_property
    def _keywords(self) -> Matcher:
        listed = enumerate(self.domain.context_words.values())
        return Matcher((keyword, index) for index, words in listed for keyword in expand(words.keywords))


def _scores(
    terms: Matches, sentiment: Array, but: Array, sentence: Array, tokens: Tokens
) -> tuple[Array, Array]:
    """score(s, f) = Σ sent(op) / d(op, f), where a word beyond a "but" counts reversed; and the cues."""
    opinions = np.flatnonzero(sentiment)
    paired, bounds = gather(np.searchsorted(opinions, tokens.sentence_bounds), sentence[terms.first])
    term, word = owners(bounds), opinions[paired]
    distance = np.maximum(terms.first[term] - word, word - terms.last[term])
    side = np.logical_xor.accumulate(but)
    votes = np.where(side[word] == side[terms.first[term]], 1, -1) * sentiment[word] / np.maximum(distance, 1)
    score, cue = np.bincount(term, votes, len(terms.first)), np.column_stack(terms[:2])
    agreeing = np.flatnonzero((votes * score[term] > 0) & (votes * sentiment[word] > 0))
    agreeing = agreeing[np.lexsort((distance[agreeing], term[agreeing]))]
    nearest = agreeing[np.diff(term[agreeing], prepend=-1) > 0]
    cue[term[nearest]] = word[nearest, None]
    return score.astype(np.float32), cue
