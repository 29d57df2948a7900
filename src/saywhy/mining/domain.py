"""A domain: the aspects that reviews discuss and the contexts that they mention, with their words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from saywhy.arrays import Stored
from saywhy.errors import SaywhyError
from saywhy.mining.wording import expand, words_of

Words = tuple[str, ...]
SUGGESTED = 8  # Topics, in an error message


@dataclass(frozen=True)
class AspectWords(Stored):
    seeds: Words = ()  # All that the paper's miner starts from
    terms: Words = ()  # More nouns that name the aspect
    implied: Words = ()  # Words that judge it without naming it, such as "overpriced"
    hints: Words = ()  # Words that point to it when the tagger finds no other aspect
    attribute: bool = False  # Whether it is a quality of other aspects: "a clean room" is about cleanliness.


@dataclass(frozen=True)
class ContextWords(Stored):
    kind: str = ""  # Contexts of one kind, such as companions, are alternatives.
    includes: Words = ()  # Contexts that go without saying in this one, as a couple does in a family
    keywords: Words = ()  # All that the paper's miner looks for
    aliases: Words = ()  # More names for it, in a query or a context column
    phrases: Words = ()  # More ways to state it in a review
    hints: Words = ()  # Signs of it, which count when a review states nothing of its kind
    unless: Words = ()  # Phrases that only seem to state it


@dataclass(frozen=True)
class Domain(Stored):
    name: str
    aspect_words: dict[str, AspectWords]
    context_words: dict[str, ContextWords]
    discover: int = 0  # How many more aspects to look for in the reviews
    fixed: bool = False  # Whether its lists are final, so that a miner adds no words
    suitability: str = ""  # The aspect that "good for families" judges, when no other is named
    markers: Words = ()  # Words by which `auto` knows the domain
    ignore: Words = ()  # Words and phrases that name no aspect and no topic
    topics: dict[str, Words] = field(default_factory=dict)  # Most judged first, each with its other names

    @cached_property
    def aspects(self) -> tuple[str, ...]:
        return tuple(self.aspect_words)

    @cached_property
    def contexts(self) -> tuple[str, ...]:
        return tuple(self.context_words)

    @cached_property
    def suitability_index(self) -> int:
        """The aspect that "good for families" judges: by default, the first that is not an attribute."""
        things = (name for name, words in self.aspect_words.items() if not words.attribute)
        return self.aspects.index(self.suitability or next(things, self.aspects[0]))

    def context_bits(self, names: Iterable[str]) -> int:
        """The set of these contexts, each given by its name, a keyword or an alias."""
        return sum({1 << _choose(name, self._context_names, "context", self.contexts) for name in names})

    def context_names(self, bits: int) -> list[str]:
        return [name for index, name in enumerate(self.contexts) if bits >> index & 1]

    def aspect_index(self, name: str) -> int:
        """The aspect with this name or term."""
        choices = (*self.aspects, *(topic for topic in self.topics if topic not in self.aspects))
        return _choose(name, self._aspect_names, "aspect or topic", choices[: len(self.aspects) + SUGGESTED])

    def names_aspect(self, name: str) -> bool:
        return words_of(name) in map(words_of, self.aspects)

    def aspect_of(self, phrase: str) -> int:
        """The aspect that lists a phrase or else its last words, or -1."""
        words = words_of(phrase)
        endings = (words[start:] for start in range(len(words)))
        return next((self._aspect_names[ending] for ending in endings if ending in self._aspect_names), -1)

    def topic_of(self, phrase: str) -> int:
        """The topic that has this name, or -1."""
        return self._topic_names.get(words_of(phrase), -1)

    def lists(self, phrase: str) -> bool:
        return words_of(phrase) in self._aspect_names or words_of(phrase) in self._topic_names

    def ignores(self, phrase: str) -> bool:
        return words_of(phrase) in self._ignored

    def contexts_in(self, label: str) -> int:
        """The set of contexts in a value of a context column, such as "Travelled with family"."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)  # Skytrax writes "FamilyLeisure".
        names = self._context_names
        words = words_of(label) if words_of(label) in names else words_of(spaced)
        if words in names:
            return 1 << names[words]
        spans = (words[start : start + length] for start in range(len(words)) for length in (1, 2, 3))
        return sum({1 << names[span] for span in spans if span in names})

    @cached_property
    def _ignored(self) -> set[Words]:
        return set(map(words_of, expand(self.ignore)))

    @cached_property
    def _context_names(self) -> dict[Words, int]:
        return _names(
            self.contexts, [(*words.keywords, *words.aliases) for words in self.context_words.values()]
        )

    @cached_property
    def _topic_names(self) -> dict[Words, int]:
        return _names(tuple(self.topics), list(self.topics.values()))

    @cached_property
    def _aspect_names(self) -> dict[Words, int]:
        return _names(
            self.aspects, [(*w.hints, *w.implied, *w.terms, *w.seeds) for w in self.aspect_words.values()]
        )


def _names(names: Words, synonyms: list[Words]) -> dict[Words, int]:
    known = {words_of(phrase): index for index, listed in enumerate(synonyms) for phrase in expand(listed)}
    return known | {words_of(name): index for index, name in enumerate(names)}


def _choose(name: str, known: dict[Words, int], what: str, valid: Words) -> int:
    index = known.get(words_of(name))
    if index is None:
        choices = f"choose from {', '.join(valid)}" if valid else f"this domain has no {what}s"
        raise SaywhyError(f"unknown {what} {name!r}: {choices}")
    return index
