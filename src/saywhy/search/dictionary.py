"""A request's words as the reviews know them."""

from functools import lru_cache, partial

import numpy as np

from saywhy.index.words import WordIndex
from saywhy.mining.evidence import Vocabulary
from saywhy.search.matching import frequency, match
from saywhy.search.thesaurus import KINDS, MEANINGS
from saywhy.search.wishes import Sense
from saywhy.text.stems import stem
from saywhy.text.tokens import Tag

COMMON = 0.25  # A word with this many sentences per review says little by itself.
BOND = 0.05  # Words are a phrase if they stand together in this share of the rarest one's sentences,
ESTABLISHED = 20  # or in this many, if the first describes the second.
CACHED = 32


class Dictionary:
    def __init__(self, index: WordIndex, vocabulary: Vocabulary) -> None:
        self.index, self._vocabulary = index, vocabulary
        self.sense, self.tag = lru_cache(4_096)(self._sense), lru_cache(4_096)(self._tag)
        self.frequency = lru_cache(4_096)(partial(frequency, index))
        self.match = lru_cache(CACHED)(partial(match, index))
        # Once it has freed a block this large, glibc reuses matching's arrays instead of mapping new pages.
        np.empty(1 << 24, np.uint8)
        uses = {kind: self.frequency(self.sense(kind)) for kind in KINDS}
        self._kinds = set(stem([kind for kind in KINDS if 2 * uses[kind] >= max(uses.values())]))

    def _sense(self, word: str) -> Sense:
        alike, opposite = MEANINGS.get(word) or (stem([word]), [])
        return Sense(self.terms(alike), self.terms(opposite))

    def senses(self, words: list[str]) -> tuple[Sense, ...]:
        return tuple(dict.fromkeys(map(self.sense, words)))

    def terms(self, stems: list[str]) -> tuple[int, ...]:
        """The terms that hold these stems' postings, for those that have any."""
        found = self._vocabulary.find(stems).max(axis=1, initial=-1)
        return tuple(filter(self.index.count, dict.fromkeys(self.index.head[found[found >= 0]].tolist())))

    def _tag(self, word: str) -> Tag:
        """The part of speech that reviewers give it most."""
        terms = self._vocabulary.find(stem([word]))[0]
        uses = np.zeros(len(terms))
        uses[terms >= 0] = self.index.uses[terms[terms >= 0]]
        return Tag(int(uses.argmax()))

    def is_kind(self, word: str) -> bool:
        """Whether it is what all the items are, as "hotel" is among hotels."""
        return stem([word])[0] in self._kinds

    def is_telling(self, sense: Sense) -> bool:
        return 0 < self.frequency(sense) < COMMON * len(self.index.review)

    def is_phrase(self, senses: tuple[Sense, ...], describes: bool) -> bool:
        together, rarest = len(self.match(senses).sentence), min(map(self.frequency, senses))
        return together >= max(BOND * rarest, min(3, rarest)) or (describes and together >= ESTABLISHED)

    def core(self, senses: tuple[Sense, ...]) -> Sense | None:
        """What a phrase is about, if that says enough alone: "wifi" in "fast wifi", but not "big rooms"."""
        things = [sense for sense in senses if not sense.opposite]
        if len(senses) == 1 or not things:
            return None
        core = min(things, key=self.frequency)
        return core if self.is_telling(core) or core == min(senses, key=self.frequency) else None
