"""A request's words as the reviews know them: how they are used, and which others mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index.word_vectors import WordVectors
from saywhy.index.words import WordIndex
from saywhy.mining import stances
from saywhy.search.grammar import FAR, KINDS, NEAR, PRAISE, is_content
from saywhy.search.matching import Slot, gaps
from saywhy.text.stems import stem
from saywhy.text.vectors import word_vectors


@dataclass(frozen=True)
class Settings:
    """Cosines are of the shipped vectors, except for `related`."""

    neighbours: int = 12
    related: float = 0.45  # The least cosine of adapted vectors at which a word counts towards the ranking
    inflection: float = 0.62  # Within a stem: "slipping" is "slip", but "controls" is no "controller".
    synonym: float = 0.74
    antonym: float = 0.6
    contrast: float = 0.6  # Words whose valences differ by this much, in sign too, are opposites.
    coordinated: float = 0.015  # Words that are listed together this often differ: "indoor and outdoor".
    kind: float = 0.1  # The least uses per review of the word for what the items are
    sampled: int = 2_000  # Uses of a word that its statistics are taken from
    cached: int = 4_096


SETTINGS = Settings()
_PLAIN = ~stances.IS_NEGATED & ~stances.IS_DOUBTFUL
_TRAITS = np.array(
    [
        np.ones(256),
        _PLAIN,
        _PLAIN * stances.POLARITY,
        stances.IS_NOUN,
        stances.ROLE == stances.ADJECTIVE,
        stances.ROLE == stances.NAME,
    ]
)


class Usage(NamedTuple):
    """How reviewers use a word. The last three are shares of its uses."""

    uses: int  # Sentences
    valence: float  # From -1 to 1: its mean polarity where it is not negated
    noun: float
    adjective: float
    name: float


@dataclass(frozen=True)
class Meaning:
    slot: Slot  # The words that surely say the same, and the opposite
    related: dict[str, float]  # All that hint at it, each with a weight of at most 1


class Dictionary:
    def __init__(self, indexes: Sequence[WordIndex], vectors: WordVectors, domain: str) -> None:
        self.indexes, self.vectors, self._domain = indexes, vectors, domain
        self.reviews = max(sum(int(index.item_reviews.sum()) for index in indexes), 1)
        self.usage = lru_cache(SETTINGS.cached)(self._usage)
        self.meaning = lru_cache(SETTINGS.cached)(self._meaning)

    def uses(self, *words: str) -> int:
        return sum(len(index.postings(word).sentence) for index in self.indexes for word in words)

    def rate(self, word: str) -> float:
        """The sentences per review that have the word, or one that means the same."""
        return self.uses(*self.meaning(word).slot.same) / self.reviews

    def gaps(self, first: str, second: str) -> Array:
        """How far the second word lies after the first, in each sentence that has both."""
        return np.concatenate([gaps(index, first, second) for index in self.indexes])

    @cached_property
    def kinds(self) -> set[str]:
        """The words for what all the items are, as "hotel" is among hotels. A mixed shop has none."""
        uses = {kind: self.uses(kind, kind + "s") for kind in KINDS}
        least = max(max(uses.values()) / 2, SETTINGS.kind * self.reviews)
        kinds = [kind for kind in KINDS if uses[kind] >= least or kind == self._domain]
        return {kind + ending for kind in kinds for ending in ("", "s")}

    def _usage(self, word: str) -> Usage:
        uses = self.uses(word)
        sample = [index.postings(word).stance[:: uses // SETTINGS.sampled + 1] for index in self.indexes]
        seen, plain, polarity, *roles = (
            _TRAITS @ np.bincount(np.concatenate(sample), minlength=256)
        ).tolist()
        return Usage(uses, polarity / (plain + 1), *(role / max(seen, 1) for role in roles))

    def _meaning(self, word: str) -> Meaning:
        if word in NEAR + FAR:  # These work as prepositions do, and their vectors tell little.
            return Meaning(Slot(NEAR, FAR), {})
        if not is_content(word) or word.isdigit():
            return Meaning(Slot((word,)), {})
        near = self.vectors.neighbours(word, SETTINGS.neighbours, SETTINGS.related)
        family = self._family(word)
        others = [other for other in dict.fromkeys([*family, *near]) if other != word and is_content(other)]
        own, *theirs = word_vectors([word, *others])
        cosines = {other: float(own @ vector) for other, vector in zip(others, theirs, strict=True)}
        same = [word, *(w for w in family if w in cosines and not 0 != cosines[w] < SETTINGS.inflection)]
        commonest, opposite, related = max(same, key=self.uses), [], {}
        for other in (other for other in others if other not in same and other not in PRAISE):
            if self._opposed(commonest, other):
                opposite += [other] * (cosines[other] >= SETTINGS.antonym)
            elif cosines[other] >= SETTINGS.synonym and self._interchangeable(commonest, other):
                same.append(other)
            elif other in near:
                related[other] = (near[other] - SETTINGS.related) / (1 - SETTINGS.related)
        return Meaning(Slot(tuple(same), tuple(opposite)), related | dict.fromkeys(same, 1.0))

    def _family(self, word: str) -> list[str]:
        """The reviews' words that have the same stem."""
        [root] = stem([word])
        # Only a stem's last letter can differ from its word's: "happi", "hope" of "hoping".
        prefix = root[:-1] if len(root) > 3 and root[-1] in "iel" else root
        words = sorted({w for index in self.indexes for w in index.starting_with(prefix)}) if root[2:] else []
        return [other for other, its in zip(words, stem(words), strict=True) if its == root]

    def _opposed(self, word: str, other: str) -> bool:
        """Antonyms have close vectors, but reviewers use one to praise and the other to complain."""
        one, another = self.usage(word).valence, self.usage(other).valence
        return one * another < 0 and abs(one - another) >= SETTINGS.contrast

    def _interchangeable(self, word: str, other: str) -> bool:
        one, another = self.usage(word), self.usage(other)
        if not one.uses:
            return True
        listed = int(np.count_nonzero(np.abs(self.gaps(word, other)) == stances.BREAK + 1))
        alike = abs(one.valence - another.valence) < SETTINGS.contrast and abs(one.name - another.name) < 0.5
        return alike and listed <= SETTINGS.coordinated * min(one.uses, another.uses)
