"""A request's words as the reviews know them: how they are used, and which others mean the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import filterfalse
from typing import NamedTuple, Self

import numpy as np

from saywhy.index import word_vectors as adapted
from saywhy.index.word_usage import usage_counts
from saywhy.index.word_vectors import WordVectors
from saywhy.index.words import WordIndex
from saywhy.mining import stances
from saywhy.mining.lexicon import own_lexicon
from saywhy.search.grammar import CHEAP, FAR, NEAR, PRAISE, VERY, is_content
from saywhy.search.matching import Slot, gap_counts
from saywhy.text.stems import stem
from saywhy.text.stopwords import KINDS
from saywhy.text.vectors import word_vectors


@dataclass(frozen=True)
class Settings:
    """Cosines are of the shipped vectors."""

    falloff: float = 1.5  # A neighbour's weight in the ranking grows with its cosine as this power.
    inflection: float = 0.62  # Within a stem: "slipping" is "slip", but "controls" is no "controller".
    synonym: float = 0.74
    substitute: float = 0.55  # Enough in a long phrase, whose other words confirm the sense
    antonym: float = 0.6
    contrast: float = 0.6  # Words whose valences differ by this much, in sign too, are opposites.
    coordinated: float = 0.015  # Words that are listed together this often differ: "indoor and outdoor".
    gloomy: float = -0.1  # A valence
    fault: float = 0.05  # The least `blame` of a word for a bad thing
    broader: float = 1.5  # A near word with this many times the uses is no synonym: "drinks" for "cocktails",
    identical: float = 0.85  # unless its cosine is this high.
    kind: float = 0.1  # The least uses per review of the word for what the items are
    ubiquitous: float = 1.2  # A noun with this many uses per review goes without saying: "soundproof rooms".
    sampled: int = 10_000  # Sentences of the rarer of two words, from which their gaps are estimated;
    sampled_share: int = 1_000  # or this many, where only a share such as `coordinated` is wanted
    cached: int = 4_096


SETTINGS = Settings()


class Usage(NamedTuple):
    """How reviewers use a word. The last six are shares of its uses."""

    uses: int  # Sentences
    valence: float  # From -1 to 1: its mean polarity where it is not negated
    criticised: float
    judged: float
    noun: float
    adjective: float
    name: float
    blame: float  # It criticises or its absence is praised ("no bugs"), less where it is praised itself

    @classmethod
    def of(cls, uses: int, counts: list[float]) -> Self:
        total = max(counts[0], 1)
        return cls(uses, _valence(counts), *[count / total for count in counts[3:]])

    @property
    def is_thing(self) -> bool:
        """Whether it is mostly a common noun, or nearly always a name."""
        return (self.noun > 0.5 and self.adjective < 0.2) or self.name > 0.9

    @property
    def is_quality(self) -> bool:
        return self.adjective > 0.5

    @property
    def is_gloomy(self) -> bool:
        """Whether it darkens its sentences by itself, as "scary" does, and is not just much criticised."""
        return self.valence < SETTINGS.gloomy and self.criticised < 0.5


class Gaps(NamedTuple):
    """About how many sentences have two words."""

    anywhere: int
    joined: int  # The second follows at once,
    reversed: int  # or the first does.
    listed: int  # "Indoor and outdoor"


class Meaning(NamedTuple):
    slot: Slot  # The words that surely say the same, and the opposite
    similar: tuple[str, ...]  # Those that may say about the same
    related: dict[str, float]  # Others that hint at it, each with a weight of at most 1


class Dictionary:
    def __init__(self, indexes: Sequence[WordIndex], vectors: WordVectors, domain: str) -> None:
        self.indexes, self.vectors, self._domain = indexes, vectors, domain
        self.reviews = max(sum(int(index.item_reviews.sum()) for index in indexes), 1)
        self.gaps = lru_cache(SETTINGS.cached // 4)(self._gaps)
        self.rate = lru_cache(SETTINGS.cached)(self._rate)
        self.usage = lru_cache(SETTINGS.cached)(self._usage)
        self.meaning = lru_cache(SETTINGS.cached)(self._meaning)

    def uses(self, *words: str) -> int:
        uses = 0
        for index in self.indexes:
            for word in words:
                uses += index.uses(word)
        return uses

    def _rate(self, word: str) -> float:
        """The sentences per review that have the word, or one that means the same."""
        return self.uses(*self.meaning(word).slot.same) / self.reviews

    def is_ubiquitous(self, word: str) -> bool:
        return self.rate(word) >= SETTINGS.ubiquitous and self.usage(word).noun > 0.5

    def is_fault(self, word: str) -> bool:
        """Whether it is bad in itself, as "bugs" and "noisy" are, and a much criticised pool is not."""
        usage = self.usage(word)
        is_blamed = word in own_lexicon().negative or usage.blame >= SETTINGS.fault
        return is_blamed and usage.valence <= 0 and word not in CHEAP  # Asked, "cheap" is about the price.

    def substitutes(self, word: str) -> tuple[str, ...]:
        """The words that say about the same."""
        meaning = self.meaning(word)
        return self._unlisted(max(meaning.slot.forms, key=self.uses), meaning.similar)

    def paraphrases(self, phrase: str) -> dict[str, float]:
        """The words that hint at a known phrase, as `Meaning.related` has them: "sheer" for "see through"."""
        own = stem(phrase.split())
        near = self.vectors.neighbours(phrase)
        others = (word for word, its in zip(near, stem([*near]), strict=True) if its not in own)
        return {word: _weight(near[word]) for word in others if is_content(word)}

    def _gaps(self, first: str, second: str, sampled: int = SETTINGS.sampled) -> Gaps:
        gaps = reduce(np.add, [gap_counts(index, first, second, sampled) for index in self.indexes]).tolist()
        return Gaps(sum(gaps), gaps[1], gaps[-1], gaps[stances.BREAK + 1] + gaps[-stances.BREAK - 1])

    @cached_property
    def kinds(self) -> set[str]:
        """The words for what all the items are, as "hotel" is among hotels. A mixed shop has none."""
        uses = {kind: self.uses(kind, kind + "s") for kind in KINDS}
        least = max(max(uses.values()) / 2, SETTINGS.kind * self.reviews)
        kinds = [self._domain] if self._domain in KINDS else [kind for kind in KINDS if uses[kind] >= least]
        return {kind + ending for kind in kinds for ending in ("", "s")}

    def _usage(self, word: str) -> Usage:
        if not self.uses(word) and self.uses(other := word[:-1] if word.endswith("s") else word + "s"):
            return self.usage(other)._replace(uses=0)
        return Usage.of(self.uses(word), self._counts([word])[0])

    def _counts(self, words: list[str]) -> list[list[float]]:
        """Their `usage_counts` in all the reviews."""
        counts = self.vectors.usage_in(self.indexes[0], words)
        for index in self.indexes[1:]:
            counts += usage_counts(index, words)
        return counts.tolist()

    def _meaning(self, word: str) -> Meaning:
        if word == "near":  # It works as a preposition does, and its vector tells little.
            return Meaning(Slot(NEAR, opposites=FAR), (), {})
        if word == "very":
            return Meaning(Slot(VERY), (), {})
        if not is_content(word) or word.isdigit():
            return Meaning(Slot((word,)), (), {})
        near = self.vectors.neighbours(word)
        family = self._family(word)
        others = [other for other in dict.fromkeys([*family, *near]) if other != word and is_content(other)]
        vectors = word_vectors([word, *others])
        cosines = dict(zip(others, vectors[1:].dot(vectors[0]).tolist(), strict=True))
        forms = word, *(w for w in family if w in cosines and _is_form(word, w, cosines[w]))
        commonest, related = max(forms, key=self.uses), {}
        others = [other for other in others if other in near or cosines[other] >= SETTINGS.substitute]
        others = [other for other in others if other not in forms and other not in PRAISE]
        usage, synonyms, opposites, substitutes = self.usage(commonest), list[str](), list[str](), list[str]()
        for other, counts in zip(others, self._counts(others), strict=True):
            cosine = cosines[other]
            its = Usage.of(self.uses(other), counts) if cosine >= SETTINGS.substitute else None
            if _are_opposed(usage.valence, _valence(counts)):
                opposites += [other] if its and cosine >= SETTINGS.antonym and its.is_quality else []
                continue
            if its and _are_alike(commonest, usage, other, its):
                broader = its.uses > SETTINGS.broader * self.uses(*forms) > 0
                is_synonym = cosine >= (SETTINGS.identical if broader else SETTINGS.synonym)
                (synonyms if is_synonym and other not in family else substitutes).append(other)
            if other in near:
                related[other] = _weight(near[other])
        slot = Slot(forms, self._unlisted(commonest, synonyms), tuple(opposites))
        return Meaning(slot, tuple(substitutes), {w: related[w] for w in related if w not in slot.synonyms})

    def _unlisted(self, word: str, others: Sequence[str]) -> tuple[str, ...]:
        """Those that reviewers do not list with the word, as they do different things."""

        def is_listed(other: str) -> bool:
            listed = self.gaps(word, other, SETTINGS.sampled_share).listed
            return listed > SETTINGS.coordinated * min(self.uses(word), self.uses(other))

        return tuple(filterfalse(is_listed, others))

    def _family(self, word: str) -> list[str]:
        """The reviews' words that have the same stem, or that stem and a "y": "grindy"."""
        [root] = stem([word])
        # Only a stem's last letter can differ from its word's: "happi", "hope" of "hoping".
        prefix = root[:-1] if len(root) > 3 and root[-1] in "iel" else root
        words = (
            sorted({w for index in self.indexes for w in index.words.starting_with(prefix)})
            if root[2:]
            else []
        )
        return [other for other, its in zip(words, stem(words), strict=True) if its in (root, root + "i")]


def _valence(counts: list[float]) -> float:
    return counts[2] / (counts[1] + 1)


def _are_opposed(one: float, other: float) -> bool:
    """Antonyms have close vectors, but reviewers use one to praise and the other to complain."""
    return one * other < 0 and abs(one - other) >= SETTINGS.contrast


def _are_alike(word: str, usage: Usage, other: str, its: Usage) -> bool:
    if _is_agent(other, word) or _is_agent(word, other):
        return False
    is_alike = abs(usage.valence - its.valence) < SETTINGS.contrast and abs(usage.name - its.name) < 0.5
    return is_alike or not usage.uses


def _weight(cosine: float) -> float:
    least = adapted.SETTINGS.related
    return ((min(cosine, 1) - least) / (1 - least)) ** SETTINGS.falloff


def _is_form(word: str, other: str, cosine: float) -> bool:
    """Whether two words with one stem mean the same. A cosine of 0 is that of a word with no vector."""
    agent = _is_agent(word, other) or _is_agent(other, word)
    return not agent and (not cosine or cosine >= SETTINGS.inflection)


def _is_agent(word: str, other: str) -> bool:
    """Whether the word is what does the other, as a tuner tunes. Their vectors are very close."""
    root = word.removesuffix("s").removesuffix("er")
    return word.endswith(("er", "ers")) and other.startswith(root[:-1]) and not other.startswith(root + "er")
