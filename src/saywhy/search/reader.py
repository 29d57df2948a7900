"""From a request's words to contexts, aspects, filters and wishes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from saywhy.mining.domain import Domain
from saywhy.mining.wording import expand, words_of
from saywhy.search.conditions import Conditions, take_conditions
from saywhy.search.dictionary import Dictionary
from saywhy.search.labels import Labels
from saywhy.search.syntax import Word, label
from saywhy.search.thesaurus import CONTEXT_ONLY, FAR, NEARNESS
from saywhy.search.wishes import Wish
from saywhy.text.stems import stem
from saywhy.text.tokens import Tag

LONGEST_PHRASE = 3
MOST_WISHES = 12
CONTEXT_WEIGHT = 0.6  # The method knows of contexts too, so their words count for less.
QUALITY_WEIGHT = 0.8  # In "a sturdy guitar stand", being a stand comes first.
_BEFORE_ALIAS = "for on with a my and very somewhere something travelling traveling dining eating"
_ALIAS_CUES = frozenset(("", *_BEFORE_ALIAS.split()))


@dataclass
class Reading:
    conditions: Conditions
    contexts: int = 0
    aspects: list[int] = field(default_factory=list)
    wishes: list[Wish] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    cut_short: bool = False


class Reader:
    def __init__(self, dictionary: Dictionary, labels: Labels, domain: Domain) -> None:
        self.dictionary, self.labels, self.domain = dictionary, labels, domain
        listed = domain.context_words.values()
        self._aspects = {words_of(name): aspect for aspect, name in enumerate(domain.aspects)}
        self._aliases = {words_of(alias) for words in listed for alias in words.aliases}
        self._unless = {words_of(phrase) for words in listed for phrase in expand(words.unless)}

    def read(self, text: str) -> Reading:
        conditions, words = take_conditions(text, self.labels, self.dictionary)
        reading, known = Reading(conditions), []
        for word in words:
            if self.dictionary.is_kind(word.text):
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
        reviewed = self.dictionary.sense(word.text).terms or words_of(word.text) in self._aspects
        return bool(reviewed or len(self.labels.items(_stems([word]))))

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
        last, longer = phrase[-1], [*phrase, word]
        senses = self.dictionary.senses([word.text for word in longer])
        if word.follows != last.end or len(senses) > LONGEST_PHRASE:
            return False
        if not all(sense.terms for sense in senses):
            return len(self.labels.items(_stems(longer))) > 0
        if word.text in NEARNESS:
            return last.text in NEARNESS
        quality, tag = self.dictionary.tag(last.text) == Tag.ADJECTIVE, self.dictionary.tag(word.text)
        # "Dark atmospheric", "cheap lunch" and "birthday dinner" are two wishes each.
        if (quality and tag == Tag.ADJECTIVE) or (
            self._contexts([word]) and (quality or self._contexts([last]))
        ):
            return False
        describes = last.text in NEARNESS or (quality and tag == Tag.NOUN)
        return self.dictionary.is_phrase(senses, describes and len(phrase) == 1)

    def _add(self, phrase: list[Word], text: str, reading: Reading) -> None:
        first, weight = phrase[0], 1.0
        unwanted = (first.negation >= 0) != (first.text == FAR)
        senses, contexts = self.dictionary.senses([word.text for word in phrase]), self._contexts(phrase)
        reading.contexts |= contexts
        if all(_says_nothing(word, contexts) for word in phrase):
            return
        if len(phrase) == 1:
            if not unwanted and (aspect := self._aspects.get(words_of(first.text))) is not None:
                # Every hotel has rooms, so only their praise matters; but few games have puzzles.
                telling = self.dictionary.is_telling(senses[0])
                if (first.praised or not telling) and aspect not in reading.aspects:
                    reading.aspects.append(aspect)
                if not telling:
                    return
            if contexts or self.dictionary.tag(first.text) == Tag.ADJECTIVE:
                weight = CONTEXT_WEIGHT if contexts else QUALITY_WEIGHT
        if not all(sense.terms for sense in senses):
            senses = ()
        core = self.dictionary.core(senses) if senses and not unwanted else None
        wish = Wish(label(phrase, text), senses, _stems(phrase), unwanted, first.praised, weight, core)
        if all((wish.senses or wish.stems) != (other.senses or other.stems) for other in reading.wishes):
            reading.wishes.append(wish)

    def _contexts(self, phrase: list[Word]) -> int:
        spelled = " ".join(word.text for word in phrase)
        folded = words_of(spelled)
        if phrase[0].negation >= 0 or (len(folded) > 1 and folded in self._unless):
            return 0
        # "For work" states a context, but "works with my amp" and "single player" do not.
        stated = phrase[0].before in _ALIAS_CUES and folded == (spelled,)
        return self.domain.contexts_in(" ".join(w for w in folded if stated or (w,) not in self._aliases))


def _says_nothing(word: Word, contexts: int) -> bool:
    """Alone, that is: "near" what became a filter, the "2" of no name, or "work" once it is a context."""
    initial = len(word.text) == 1 and word.text.isascii()
    return (
        word.text in NEARNESS
        or word.text.isdigit()
        or initial
        or bool(contexts and word.text in CONTEXT_ONLY)
    )


def _stems(phrase: list[Word]) -> tuple[str, ...]:
    return tuple(stem([word.text for word in phrase if word.text not in NEARNESS]))
