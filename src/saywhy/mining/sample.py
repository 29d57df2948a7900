"""The batches that a miner learns from, as one."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of
from saywhy.mining.batches import Batch
from saywhy.mining.wording import fold
from saywhy.text.forms import Forms
from saywhy.text.tokens import Tokens
from saywhy.workers import map_in_order

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged

CAPITALISED = 0.6
SEVERAL = 3  # A miner keeps no word of its own finding that fewer reviews use.


@dataclass(frozen=True)
class Sample(Batch):
    """The tokens of the sampled reviews. Those in a language that cannot be read have no text."""

    @classmethod
    def of(cls, batches: list[Batch]) -> Self:
        stems = dict(chain(*(zip(batch.tokens.words, batch.tokens.stems, strict=True) for batch in batches)))
        words = Forms(stems)
        parts = [_readable_part(batch, words.places) for batch in batches]
        joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        rating, language = joined.pop("rating"), joined.pop("review_language")
        bounds = {f"{unit}_bounds": bounds_of(joined.pop(unit)) for unit in ("sentence", "text")}
        tokens = Tokens(words, list(stems.values()), **joined, **bounds)
        return cls(tokens, rating, [label for batch in batches for label in batch.context], language)

    @cached_property
    def tagged(self) -> "Tagged":
        from saywhy.mining.tagger.opinions import tag

        return tag(self.tokens, each=partial(map_in_order, description="Finding topics"))

    @cached_property
    def uses(self) -> Array:
        """How often each word is used."""
        return np.bincount(self.tokens.word, minlength=len(self.tokens.words))

    @cached_property
    def proper(self) -> Array:
        """Whether each word is a name: it mostly has a capital, and not just for starting a sentence."""
        tokens = self.tokens
        capitals, openings = (
            np.bincount(tokens.word[at], minlength=len(tokens.words))
            for at in (tokens.capital, tokens.sentence_bounds[:-1])
        )
        return capitals - openings > CAPITALISED * (self.uses - openings)

    @cached_property
    def usual(self) -> Array:
        """For each word, the commoner of its singular and its plural."""
        words, commonest = self.tokens.words, dict[str, int]()
        order = np.argsort(-self.uses, kind="stable")[: np.count_nonzero(self.uses > 1)]
        usual = np.arange(len(words), dtype=np.int32)
        usual[order] = [commonest.setdefault(fold(words[w]), w) for w in order.tolist()]
        return usual

    def spell(self, keys: Array, pairs: Array) -> list[str]:
        """The spelling of each key. Keys number the words, then the `pairs`, each a × vocabulary size + b."""
        words, size = self.tokens.words, len(self.tokens.words)
        return [
            " ".join(words[w] for w in ([key] if key < size else divmod(pairs[key - size], size)))
            for key in keys
        ]

    def count_reviews(self, keys: Array, sentence: Array, size: int) -> Array:
        """How many reviews use each key in range(size), given the sentence of each use."""
        used = csr_array(
            (np.ones(len(keys), bool), (keys, self.sentence_review[sentence])), (size, len(self.rating))
        )
        return np.diff(used.indptr)


def _readable_part(batch: Batch, numbers: dict[str, int]) -> dict[str, Array]:
    tokens, lengths = batch.tokens, np.diff(batch.tokens.sentence_bounds)
    sentences = batch.readable[batch.sentence_review]
    kept = sentences.repeat(lengths)
    return {name: getattr(tokens, name)[kept] for name in ("tag", "capital", "start", "end")} | {
        "language": tokens.language[sentences],
        "word": tokens.words.lookup(numbers).take(tokens.word[kept]),
        "sentence": lengths[sentences],
        "text": np.diff(tokens.text_bounds) * batch.readable.repeat(2),
        "rating": batch.rating,
        "review_language": batch.language,
    }
