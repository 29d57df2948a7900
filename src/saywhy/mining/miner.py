"""What a miner takes and gives."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from saywhy.arrays import Array, Stored, owners
from saywhy.mining.domain import Domain
from saywhy.mining.domain_files import to_toml
from saywhy.mining.lexicon import Lexicon
from saywhy.text.tokens import Tokens

if TYPE_CHECKING:
    from saywhy.mining.sample import Sample

SEVERAL = 3  # A miner keeps no word that fewer reviews use.


@dataclass(frozen=True)
class Batch:
    """Tokenised reviews. Text 2r is the title of review r, and text 2r + 1 its body."""

    tokens: Tokens
    rating: Array  # float32 stars per review, or NaN
    context: list[str | None]  # The context column of each review, as the file spells it.
    english: Array  # bool per review; the others give no opinions and teach nothing.

    @cached_property
    def sentence_review(self) -> Array:
        return owners(self.tokens.text_bounds[::2])


@dataclass(frozen=True)
class Findings:
    """What a miner found in a batch. A set of contexts is a uint32, with bit c for the domain's context c."""

    # A row per mention of an aspect, in the order of the text:
    first: Array  # int32: the term's first token
    last: Array  # int32: the term's last token
    cue: Array  # int32 pairs: the first and last token of what decided the score, or else of the term
    term: Array  # int32: its index in the miner's `terms`
    aspect: Array  # uint8
    score: Array  # float32: signed, about 1 for a plain opinion, and 0 for a neutral mention
    contexts: Array
    # The rest:
    sentence_contexts: Array
    sentence_polarity: Array  # float32 from -1 to 1
    review_contexts: Array
    negated: Array  # bool per token: whether it is denied or only wished for


@dataclass(frozen=True)
class Miner(Stored, ABC):
    """What was learned about a domain. It reads any batch alike, whatever else the batch holds."""

    domain: Domain  # With the aspects, terms and contexts that were learned
    terms: tuple[str, ...]  # The aspect terms, as readable words.

    @classmethod
    @abstractmethod
    def learn(cls, sample: "Sample", domain: Domain, lexicon: Lexicon | None) -> Self: ...

    @abstractmethod
    def read(self, batch: Batch) -> Findings: ...

    def to_toml(self) -> str:
        """The learned domain, as a file that the user can edit and pass back."""
        return to_toml(self.domain)
