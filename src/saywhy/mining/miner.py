"""What a miner takes and gives."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from saywhy.arrays import Array, Stored
from saywhy.mining.batches import Batch
from saywhy.mining.domain import Domain
from saywhy.mining.domain_files import to_toml
from saywhy.mining.lexicon import Lexicon
from saywhy.mining.sample import Sample


@dataclass(frozen=True)
class Findings:
    """What a miner found in a batch. A set of contexts is a uint32, with bit c for the domain's context c."""

    # A row per opinion, in the order of the text:
    first: Array  # int32: the term's first token
    last: Array  # int32: the term's last token
    cue: Array  # int32 pairs: the first and last token of what decided the score, or else of the term
    term: Array  # int32: its index in the miner's `terms`
    topic: Array  # int16: an index in the miner's `topics`, or -1
    aspect: Array  # int8, or -1
    score: Array  # float32: signed, about 1 for a plain opinion, and 0 for a neutral mention
    confidence: Array  # float32: the chance that a reader would find this opinion, on this side
    plainness: Array  # float32: the log-odds that its wording adds to its quote score
    contexts: Array
    # The rest:
    sentence_contexts: Array
    sentence_polarity: Array  # float32 from -1 to 1
    review_contexts: Array


@dataclass(frozen=True)
class Miner(Stored, ABC):
    """What was learned about a domain. It reads any batch alike, whatever else the batch holds."""

    sample_tokens: ClassVar[int] = 3_000_000  # What it learns from

    domain: Domain  # With the aspects, terms and contexts that were learned
    terms: tuple[str, ...]  # The words and phrases that it looks for
    topics: tuple[str, ...]

    @classmethod
    @abstractmethod
    def learn(cls, sample: Sample, domain: Domain, lexicon: Lexicon | None) -> Self: ...

    @abstractmethod
    def read(self, batch: Batch) -> Findings: ...

    def to_toml(self) -> str:
        """The learned domain, as a file that the user can edit and pass back."""
        return to_toml(self.domain)
