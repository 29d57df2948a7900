"""The learned miner, which puts the parts together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.domain import Domain
from saywhy.mining.learned.clauses import Clauses, Mood, parse
from saywhy.mining.learned.growth import grow
from saywhy.mining.learned.polarity import Polarity
from saywhy.mining.learned.situations import Situated, Situations
from saywhy.mining.learned.targets import Targets
from saywhy.mining.learned.verdicts import PLAIN, SCALE, complete, scores
from saywhy.mining.lexicon import Lexicon
from saywhy.mining.matcher import Matches
from saywhy.mining.miner import Batch, Findings, Miner
from saywhy.mining.sample import Sample


@dataclass(frozen=True)
class LearnedMiner(Miner):
    polarity: Polarity

    @classmethod
    def learn(cls, sample: Sample, domain: Domain, lexicon: Lexicon | None) -> Self:
        clauses = parse(sample.tokens)
        domain = domain if domain.fixed else replace(grow(domain, sample, clauses), fixed=True)
        return cls.of(domain, Polarity.untaught(lexicon).taught(sample, clauses))

    @classmethod
    def of(cls, domain: Domain, polarity: Polarity) -> Self:
        return cls(domain, Targets(domain).terms + Situations(domain).phrases, polarity)

    def read(self, batch: Batch) -> Findings:
        clauses = parse(batch.tokens)
        english = batch.english[batch.sentence_review]
        total, peak = self.polarity.weigh(batch.tokens, clauses)
        total = complete(total, batch.tokens.tag, clauses)
        situated = self._situations.find(batch, clauses)
        found = self._targets.find(batch.tokens, clauses, peak >= PLAIN)
        found = found.take(english[clauses.sentence[clauses.clause[found.last]]])
        found, aspect, clause = self._with_suitability(found, clauses, situated)
        polarity = np.tanh(np.bincount(clauses.sentence, total, len(english)) / SCALE) * english
        return Findings(
            first=found.first,
            last=found.last,
            term=found.label,
            aspect=aspect,
            score=scores(clause, total, peak, clauses.link),
            contexts=situated.clause_contexts[clause],
            sentence_contexts=situated.sentence_contexts,
            sentence_polarity=polarity.astype(np.float32),
            review_contexts=situated.review_contexts,
            negated=(clauses.mood == Mood.DENIED) | (clauses.mood == Mood.WISHED),
        )

    def _with_suitability(
        self, found: Matches, clauses: Clauses, situated: Situated
    ) -> tuple[Matches, Array, Array]:
        """The targets with their aspects and clauses, and one more for each "good for families" that has none.

        It takes the target before it in its sentence, or else the domain's aspect for suitability.
        """
        clause, aspect = clauses.clause[found.last], self._targets.aspect[found.label]
        covered = np.zeros(len(clauses.link), bool)
        covered[situated.stretch[clause]] = True
        stretch = situated.stretch[clauses.clause[situated.suited.first]]
        bare = situated.suited.take(~covered[stretch] & (np.diff(stretch, prepend=-1) > 0))
        bare_clause = clauses.clause[bare.first]
        place = np.searchsorted(found.first, bare.first)
        earlier = np.append(clauses.sentence[clause], -1)[place - 1] == clauses.sentence[bare_clause]
        suitability = self.domain.aspects.index(self.domain.suitability or self.domain.aspects[0])
        added = bare.first, bare.last, bare.label + len(self._targets.terms), np.full(len(place), suitability)
        columns = []
        for column, new in zip((*found, aspect), added, strict=True):
            new[earlier] = column[place[earlier] - 1]
            columns.append(np.insert(column, place, new))
        return Matches(*columns[:3]), columns[3], np.insert(clause, place, bare_clause)

    @cached_property
    def _targets(self) -> Targets:
        return Targets(self.domain)

    @cached_property
    def _situations(self) -> Situations:
        return Situations(self.domain)
