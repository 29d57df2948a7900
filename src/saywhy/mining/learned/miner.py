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
from saywhy.mining.learned.targets import IMPLIED, NAMED, Targets
from saywhy.mining.learned.teaching import teach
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
        return cls.of(domain, teach(Polarity.untaught(lexicon), sample, clauses))

    @classmethod
    def of(cls, domain: Domain, polarity: Polarity) -> Self:
        return cls(domain, Targets(domain).terms + Situations(domain).phrases, polarity)

    def read(self, batch: Batch) -> Findings:
        tokens, clauses = batch.tokens, parse(batch.tokens)
        english = batch.english[batch.sentence_review]
        weighed = self.polarity.weigh(tokens, clauses)
        complete(weighed.total, tokens.tag, clauses)
        situated = self._situations.find(batch, clauses)
        found = self._targets.find(tokens, clauses, np.abs(weighed.peak) >= PLAIN)
        found = found.take(english[clauses.sentence[clauses.clause[found.last]]])
        found, clause = self._with_suitability(found, clauses, situated)
        aspect, kind = self._term_table[:, found.label]
        polarity = np.tanh(np.bincount(clauses.sentence, weighed.total, len(english)) / SCALE) * english
        score, decider = scores(clause, kind == IMPLIED, weighed, clauses.link)
        cue = weighed.cue[decider]
        # A word such as "rude" is its own cue, with any negation.
        apart = (cue[:, 1] < found.first) | (cue[:, 0] > found.last)
        own = (decider < 0) | ((kind == IMPLIED) & apart)
        return Findings(
            first=found.first,
            last=found.last,
            cue=np.where(own[:, None], np.column_stack(found[:2]), cue),
            term=found.label,
            aspect=aspect,
            score=score,
            contexts=situated.clause_contexts[clause],
            sentence_contexts=situated.sentence_contexts,
            sentence_polarity=polarity.astype(np.float32),
            review_contexts=situated.review_contexts,
            negated=(clauses.mood == Mood.DENIED) | (clauses.mood == Mood.WISHED),
        )

    def _with_suitability(
        self, found: Matches, clauses: Clauses, situated: Situated
    ) -> tuple[Matches, Array]:
        """The targets and their clauses, with one more for each "good for families" that has none.

        It takes the target before it in its sentence. Failing that, the context's own phrase is the term.
        """
        clause, suited = clauses.clause[found.last], situated.suited
        covered = np.zeros(len(clauses.link), bool)
        covered[situated.stretch[clause]] = True
        stretch = situated.stretch[clauses.clause[suited.first]]
        bare = suited.take(~covered[stretch] & (np.diff(stretch, prepend=-1) > 0))
        bare_clause, place = clauses.clause[bare.first], np.searchsorted(found.first, bare.first)
        earlier = np.append(clauses.sentence[clause], -1)[place - 1] == clauses.sentence[bare_clause]
        rows, added = (
            np.array(found),
            np.array([bare.first, bare.last, bare.label + len(self._targets.terms)]),
        )
        added[:, earlier] = rows[:, place[earlier] - 1]
        return Matches(*np.insert(rows, place, added, axis=1)), np.insert(clause, place, bare_clause)

    @cached_property
    def _term_table(self) -> Array:
        """The aspect and the kind of each term. Contexts' phrases stand for the aspect of suitability."""
        suited = np.full((len(self._situations.phrases), 2), (self.domain.suitability_index, NAMED), np.uint8)
        return np.hstack([[self._targets.aspect, self._targets.kind], suited.T])

    @cached_property
    def _targets(self) -> Targets:
        return Targets(self.domain)

    @cached_property
    def _situations(self) -> Situations:
        return Situations(self.domain)
