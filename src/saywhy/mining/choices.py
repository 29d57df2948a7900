"""The user's choices about mining, which a model keeps so that it can refit without their files."""

from dataclasses import dataclass
from os import PathLike
from typing import Self

import numpy as np

from saywhy.arrays import Stored, one_blas_thread
from saywhy.errors import SaywhyError
from saywhy.mining.batches import Batch
from saywhy.mining.contexts import adopt_contexts
from saywhy.mining.domain import Domain
from saywhy.mining.domain_files import BUILT_IN, read_domain
from saywhy.mining.learned.miner import LearnedMiner
from saywhy.mining.lexicon import Lexicon, read_lexicon
from saywhy.mining.miner import Miner
from saywhy.mining.paper.miner import PaperMiner
from saywhy.mining.sample import Sample
from saywhy.mining.targets import SURE
from saywhy.mining.topics import with_topics
from saywhy.mining.wording import expand
from saywhy.progress import log

MINERS: dict[str, type[Miner]] = {"learned": LearnedMiner, "paper": PaperMiner}
DEFAULT_MINER = "learned"


@dataclass(frozen=True)
class DomainSettings:
    marker_share: float = 0.007  # A built-in domain fits when its markers are this share of the tokens,
    aspect_share: float = 0.01  # and half of its aspects each have this share of the opinions' targets.
    least_targets: int = 20  # Fewer than this cannot show that.


SETTINGS = DomainSettings()


@dataclass(frozen=True)
class Mining(Stored):
    miner: str
    domain: Domain | None  # None is `auto`.
    lexicon: Lexicon | None

    @classmethod
    def of(
        cls,
        miner: str = DEFAULT_MINER,
        domain: str | PathLike[str] = "auto",
        lexicon: str | PathLike[str] | None = None,
    ) -> Self:
        """Check the choices and read their files."""
        if miner not in MINERS:
            raise SaywhyError(f"unknown miner {miner!r}: choose from {', '.join(MINERS)}")
        return cls(
            miner,
            None if domain == "auto" else read_domain(domain),
            None if lexicon is None else read_lexicon(lexicon),
        )

    @property
    def sample_tokens(self) -> int:
        return MINERS[self.miner].sample_tokens

    def learn(self, batches: list[Batch]) -> Miner:
        sample = Sample.of(batches)
        domain = adopt_contexts(self.domain or choose_domain(sample), batches)
        with one_blas_thread():
            if domain.discover or (self.miner == "learned" and not (domain.fixed and domain.topics)):
                domain = with_topics(domain, sample)
            return MINERS[self.miner].learn(sample, domain, self.lexicon)


def choose_domain(sample: Sample) -> Domain:
    """The built-in domain whose markers the reviews use most, if they judge its aspects; else `general`."""

    def share(name: str) -> float:
        markers = sample.tokens.words.lookup(dict.fromkeys(expand(read_domain(name).markers), 1))
        return (
            SETTINGS.marker_share
            if name == "general"
            else np.dot(markers, sample.uses) / max(sample.uses.sum(), 1)
        )

    ranked = sorted(BUILT_IN, key=share, reverse=True)
    name = next(name for name in ranked if name == "general" or _judged(read_domain(name), sample))
    log.info(f"Domain: {name}, chosen by the reviews' vocabulary.")
    return read_domain(name)


def _judged(domain: Domain, sample: Sample) -> bool:
    """Whether the reviews judge enough of a domain's aspects.

    Recipes share a restaurant's words, but nobody judges their service or their atmosphere.
    """
    targets = sample.tagged.last[sample.tagged.named & (sample.tagged.chance >= SURE)]
    words, counts = np.unique(sample.tokens.word[targets], return_counts=True)
    aspects = np.array([domain.aspect_of(sample.tokens.words[word]) for word in words], int)
    shares = np.bincount(aspects + 1, counts, len(domain.aspects) + 1)[1:] / max(len(targets), 1)
    return len(targets) < SETTINGS.least_targets or bool(np.mean(shares >= SETTINGS.aspect_share) >= 0.5)
