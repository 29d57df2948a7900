"""From a request's words to contexts, aspects, filters and wishes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from saywhy.mining.domain import Domain
from saywhy.mining.evidence import Vocabulary
from saywhy.mining.wording import expand, words_of
from saywhy.ranking.words.index import WordIndex
from saywhy.ranking.words.labels import LONGEST_VALUE, Labels, Value
from saywhy.ranking.words.syntax import Word, label, price_limits, words_in
from saywhy.ranking.words.thesaurus import KINDS, MEANINGS, NEARNESS
from saywhy.ranking.words.wishes import Matches, Sense, Wish, frequency
from saywhy.text.stems import stem
from saywhy.text.tokens import Tag

LONGEST_PHRASE = 3
MOST_WISHES = 12
CONTEXT_WEIGHT = 0.6  # The method knows of contexts too, so their words count for less.
QUALITY_WEIGHT = 0.8  # In "a sturdy guitar stand", being a stand comes first.
BOND = 0.05  # Words are a phrase if they stand together in this share of the rarest one's sentences.
ESTABLISHED = 20  # Or in this many, if the first describes the second.
COMMON = 0.25  # A word with this many sentences per review says little by itself.
_VALUE_CUES = frozenset(("in", "by", "from"))
_ALIAS_CUES = frozenset(("", "for", "on", "with", "a", "my", "travelling", "traveling", "dining", "eating"))


@dataclass
class Reading:
    contexts: int = 0
    aspects: list[int] = field(default_factory=list)
    conditions: dict[str, list[str]] = field(
        default_factory=dict
    )  # As `where` takes them: {"price<=": ["9"]}
    wishes: list[Wish] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    cut_short: bool = False


class Reader:
    def __init__(
        self,
        index: WordIndex,
        vocabulary: Vocabulary,
        domain: Domain,
        labels: Labels,
        match: Callable[[tuple[Sense, ...]], Matches],
    ) -> None:
        self.index, self.vocabulary, self.domain, self.labels, self.match = (
            index,
            vocabulary,
            domain,
            labels,
            match,
        )
        self._sense = lru_cache(4_096)(self._find_sense)
        self._aspects = {words_of(name): aspect for aspect, name in enumerate(domain.aspects)}
        kinds = {kind: self._frequency(self._sense(kind)) for kind in KINDS}
        self._kinds = set(stem([kind for kind, uses in kinds.items() if 2 * uses >= max(kinds.values())]))
        listed = domain.context_words.values()
        self._aliases = {words_of(alias) for words in listed for alias in words.aliases}
        self._unless = {words_of(phrase) for words in listed for phrase in expand(words.unless)}

    def read(self, text: str) -> Reading:
        reading, words = Reading(), list(words_in(text))
        if self.labels.price is not None:
            for sign, amount, place in price_limits(text):
                reading.conditions.setdefault(self.labels.price.name + sign, []).append(amount)
                words = [word for word in words if word.start not in place]
        known = []
        for word in self._without_values(words, text, reading):
            if self._kinds.intersection(stem([word.text])):
                continue
            if self._knows(word):
                known.append(word)
            elif contexts := self._contexts([word]):
                reading.contexts |= contexts
            elif word.text not in reading.unknown and len(word.text) > 1 and not word.text.isdigit():
                reading.unknown.append(word.text)
        for number, phrase in enumerate(self._phrases(known)):
            if number == MOST_WISHES:
                reading.cut_short = True
                break
            self._add(phrase, text, reading)
        return reading

    def _knows(self, word: Word) -> bool:
        reviewed = self._sense(word.text).terms or words_of(word.text) in self._aspects
        return bool(reviewed or len(self.labels.items(self._stems([word]))))

    def _without_values(self, words: list[Word], text: str, reading: Reading) -> Iterator[Word]:
        """The content words, less those that name a value of a field, which become conditions."""
        first = 0
        while first < len(words):
            for last in range(min(len(words), first + LONGEST_VALUE), first, -1):
                run = words[first:last]
                value = self.labels.value(tuple(word.text for word in run))
                if value and self._names(value, run, text):
                    sign = "!=" if run[0].negation >= 0 else "="
                    reading.conditions.setdefault(value.field + sign, []).extend(value.values)
                    first = last
                    break
            else:
                yield from (word for word in words[first : first + 1] if word.is_content)
                first += 1

    def _names(self, value: Value, run: list[Word], text: str) -> bool:
        """Whether these words mean the value: "Seattle" does, but not the "central" of "Central Mexico"."""
        content = [word.text for word in run if word.is_content]
        if run[0].before in _VALUE_CUES and (value.whole or (content and text[run[0].start].isupper())):
            return True
        terms = self._terms(stem(content))
        if not content or len(terms) < len(set(content)):
            return bool(content) and not "".join(content).isdigit()
        # Otherwise reviewers show it, by using the words mostly of the items that have the value.
        uses = np.diff(self.index.item_bounds(self.index.postings(min(terms, key=self.index.count)).sentence))
        holders, others = self.labels.holders(value)
        return 2 * uses[holders].sum() > uses[others].sum()

    def _phrases(self, words: list[Word]) -> Iterator[list[Word]]:
        phrase: list[Word] = []
        for word in words:
            if phrase and not self._continues(phrase, word):
                yield phrase
                phrase = []
            phrase.append(word)
        if phrase:
            yield phrase

    def _continues(self, phrase: list[Word], word: Word) -> bool:
        senses, last = self._senses([*phrase, word]), phrase[-1]
        if word.follows != last.end or len(senses) > LONGEST_PHRASE:
            return False
        if not all(sense.terms for sense in senses):
            return bool(len(self.labels.items(self._stems([*phrase, word]))))
        if word.text in NEARNESS:
            return last.text in NEARNESS
        if self._contexts([word]) and (self._contexts([last]) or self._tag(last) == Tag.ADJECTIVE):
            return False
        together = len(self.match(senses).sentence)
        rarest = min(map(self._frequency, senses))
        tags = self._tag(last), self._tag(word)
        if tags == (Tag.ADJECTIVE, Tag.ADJECTIVE):  # "Dark atmospheric" is two wishes.
            return False
        describes = len(phrase) == 1 and (last.text in NEARNESS or tags == (Tag.ADJECTIVE, Tag.NOUN))
        return together >= max(BOND * rarest, min(3, rarest)) or (describes and together >= ESTABLISHED)

    def _add(self, phrase: list[Word], text: str, reading: Reading) -> None:
        first, unwanted = phrase[0], phrase[0].negation >= 0
        contexts = self._contexts(phrase)
        reading.contexts |= contexts
        senses = self._senses(phrase)
        if len(phrase) == 1 and first.text in NEARNESS:  # Of a place that became a filter, or of nothing
            return
        if len(phrase) == 1 and not unwanted and words_of(first.text) in self._aspects:
            # Every hotel has a room, so only its praise matters; but few games have puzzles.
            telling = 0 < self._frequency(senses[0]) < COMMON * len(self.index.review)
            if first.praised or not telling:
                reading.aspects.append(self._aspects[words_of(first.text)])
            if not telling:
                return
        wish = Wish(
            label(phrase, text),
            senses if all(sense.terms for sense in senses) else (),
            self._stems(phrase),
            unwanted,
            first.praised and not unwanted,
            self._weight(phrase, contexts),
            None if unwanted else self._core(senses),
        )
        if not any((wish.senses, wish.stems) == (other.senses, other.stems) for other in reading.wishes):
            reading.wishes.append(wish)

    def _weight(self, phrase: list[Word], contexts: int) -> float:
        if len(phrase) > 1:
            return 1.0
        return (
            CONTEXT_WEIGHT if contexts else QUALITY_WEIGHT if self._tag(phrase[0]) == Tag.ADJECTIVE else 1.0
        )

    def _core(self, senses: tuple[Sense, ...]) -> Sense | None:
        things = [sense for sense in senses if not sense.opposite]
        if len(senses) == 1 or not things:
            return None
        core = min(things, key=self._frequency)
        most = max(COMMON * len(self.index.review), min(map(self._frequency, senses)))
        return core if self._frequency(core) <= most else None

    def _frequency(self, sense: Sense) -> int:
        return frequency(self.index, sense)

    def _contexts(self, phrase: list[Word]) -> int:
        spelled = " ".join(word.text for word in phrase)
        folded = words_of(spelled)
        if phrase[0].negation >= 0 or (len(folded) > 1 and folded in self._unless):
            return 0
        # "For work" states a context, but "works with my amp" and "single player" do not.
        stated = len(phrase) == 1 and phrase[0].before in _ALIAS_CUES and folded == (spelled,)
        return self.domain.contexts_in(
            " ".join(word for word in folded if stated or (word,) not in self._aliases or word == "romantic")
        )

    def _senses(self, phrase: list[Word]) -> tuple[Sense, ...]:
        return tuple(dict.fromkeys(self._sense(word.text) for word in phrase))

    def _stems(self, phrase: list[Word]) -> tuple[str, ...]:
        return tuple(stem([word.text for word in phrase if word.text not in NEARNESS]))

    def _find_sense(self, word: str) -> Sense:
        alike, opposite = MEANINGS.get(word) or (stem([word]), [])
        return Sense(self._terms(alike), self._terms(opposite))

    def _terms(self, stems: list[str]) -> tuple[int, ...]:
        found = self.vocabulary.find(stems).max(axis=1, initial=-1)
        return tuple(
            term
            for term in dict.fromkeys(self.index.head[found[found >= 0]].tolist())
            if self.index.count(term)
        )

    def _tag(self, word: Word) -> int:
        """The part of speech that reviewers give it most."""
        terms = self.vocabulary.find(stem([word.text]))[0]
        return int(np.argmax(np.where(terms >= 0, self.index.uses[terms], 0)))
