"""The batches that a miner learns from, as one."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of
from saywhy.mining.miner import Batch
from saywhy.mining.nouns import Nouns
from saywhy.mining.wording import fold
from saywhy.text.tokens import Tokens, lookup


@dataclass(frozen=True)
class Sample(Batch):
    """The reviews that are not in English have lost their text."""

    @classmethod
    def of(cls, batches: list[Batch]) -> Self:
        stems = {
            word: stem for b in batches for word, stem in zip(b.tokens.words, b.tokens.stems, strict=True)
        }
        numbers = {word: number for number, word in enumerate(stems)}
        parts = []
        for batch in batches:
            tokens, lengths = batch.tokens, np.diff(batch.tokens.sentence_bounds)
            sentences = batch.english[batch.sentence_review]
            kept = sentences.repeat(lengths)
            columns = (
                lookup(tokens.words, numbers)[tokens.word],
                tokens.tag,
                tokens.capital,
                tokens.start,
                tokens.end,
            )
            texts = np.diff(tokens.text_bounds) * batch.english.repeat(2)
            parts.append(
                [*(c[kept] for c in columns), lengths[sentences], texts, batch.rating, batch.english]
            )
        word, tag, capital, start, end, lengths, texts, rating, english = map(
            np.concatenate, zip(*parts, strict=True)
        )
        tokens = Tokens(
            list(stems),
            list(stems.values()),
            word,
            tag,
            capital,
            start,
            end,
            bounds_of(lengths),
            bounds_of(texts),
        )
        return cls(tokens, rating, list(chain.from_iterable(batch.context for batch in batches)), english)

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
        return capitals - openings > 0.6 * (self.uses - openings)

    @cached_property
    def usual(self) -> Array:
        """For each word, the commoner of its singular and its plural."""
        words, commonest = self.tokens.words, dict[str, int]()
        order = np.argsort(-self.uses, kind="stable")
        usual = np.empty(len(words), np.int32)
        usual[order] = [commonest.setdefault(fold(words[w]), w) for w in order.tolist()]
        return usual

    @cached_property
    def nouns(self) -> Nouns:
        return Nouns.of(self)

    def spell(self, keys: Array, pairs: Array) -> list[str]:
        """Keys number the words and then the pairs, where words a and b are a × the number of words + b."""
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
