"""The learned miner: the tagger finds opinions, and the domain gives them topics, aspects and contexts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.batches import Batch, batch_of
from saywhy.mining.domain import Domain
from saywhy.mining.evidence import CLEAR
from saywhy.mining.learned.clauses import clauses_of
from saywhy.mining.learned.context_hints import with_context_hints
from saywhy.mining.learned.contexts import ContextFinder
from saywhy.mining.learned.plainness import plainness
from saywhy.mining.learned.scores import scores_of
from saywhy.mining.learned.terms import Terms
from saywhy.mining.lexicon import Lexicon
from saywhy.mining.miner import Findings, Miner
from saywhy.mining.sample import Sample
from saywhy.text.language import readable
from saywhy.text.tokens import Tag
from saywhy.text.vectors import known_words

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged


@dataclass(frozen=True)
class LearnedMiner(Miner):
    overruled: Lexicon  # The words of the user's lexicon whose sign the tagger would not give them

    @classmethod
    def learn(cls, sample: Sample, domain: Domain, lexicon: Lexicon | None) -> Self:
        domain = domain if domain.fixed else replace(with_context_hints(domain, sample), fixed=True)
        return cls(
            domain, Terms(domain).phrases, tuple(domain.topics), _overruled(lexicon or Lexicon((), ()))
        )

    def read(self, batch: Batch) -> Findings:
        tagged, clauses = self._tag(batch), clauses_of(batch.tokens)
        score, confidence, kept = scores_of(tagged)
        kept &= (batch.readable[batch.sentence_review] & readable(batch.tokens.language))[tagged.sentence]
        tagged, score = tagged.take(kept), score[kept]
        term, topic, aspect, naming = self._terms.find(batch.tokens, tagged)
        scopes, clause = self._contexts.find(batch, clauses), clauses.of(tagged.cue[:, 1])
        aspect[(aspect < 0) & scopes.suited[clause]] = self.domain.suitability_index
        return Findings(
            first=tagged.first,
            last=tagged.last,
            cue=tagged.cue,
            term=term,
            topic=topic,
            aspect=aspect,
            score=score,
            confidence=confidence[kept],
            plainness=plainness(batch.tokens, batch.rows, tagged, naming),
            contexts=scopes.clause_contexts[clause],
            sentence_contexts=scopes.sentence_contexts,
            sentence_polarity=np.tanh(_sums(tagged.sentence, score, len(tagged.flags))),
            review_contexts=scopes.review_contexts,
        )

    def _tag(self, batch: Batch) -> "Tagged":
        """An overruled adjective is read as "great" or as "terrible"."""
        if not self._stand_ins:
            return batch.tagged
        from saywhy.mining.tagger.opinions import tag

        tokens = batch.tokens
        rows = tokens.words.lookup(self._stand_ins)[tokens.word] * (tokens.tag == Tag.ADJECTIVE)
        return tag(tokens, np.where(rows, rows, batch.rows))

    @cached_property
    def _stand_ins(self) -> dict[str, int]:
        signs = self.overruled.signs()
        return {word: known_words()["great" if sign > 0 else "terrible"] for word, sign in signs.items()}

    @cached_property
    def _terms(self) -> Terms:
        return Terms(self.domain)

    @cached_property
    def _contexts(self) -> ContextFinder:
        return ContextFinder(self.domain)


def _overruled(lexicon: Lexicon) -> Lexicon:
    def misread(words: tuple[str, ...], sign: int) -> tuple[str, ...]:
        batch = batch_of([f"It was {word}." for word in words])
        review = batch.sentence_review[batch.tagged.sentence]
        agreement = sign * _sums(review, scores_of(batch.tagged)[0], len(words))
        return tuple(word for word, agreed in zip(words, agreement, strict=True) if agreed < CLEAR)

    return Lexicon(misread(lexicon.positive, 1), misread(lexicon.negative, -1))


def _sums(group: Array, score: Array, groups: int) -> Array:
    return np.bincount(group, score, groups).astype(np.float32)
