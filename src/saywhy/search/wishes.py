"""Cut what is left of a request into wishes, each a whole phrase."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import pairwise, takewhile

from saywhy.mining.domain import Domain
from saywhy.mining.wording import expand, words_of
from saywhy.search import grammar
from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import is_content, is_particle, is_word
from saywhy.search.translation import DENIALS
from saywhy.text.phrases import Token
from saywhy.text.stopwords import QUANTITIES

_BEGINS = frozenset(["and", "or", "nor", "with", "for", "plus", "also", "where", "while", "so", "because"])
_SUBORDINATES = frozenset(("that", "which", "with", "without", "for"))
_DISTANCES = "near", "far"
_RELATIVES = frozenset(("that", "which", "who"))
_ENDS_CLAUSE = frozenset(("but", "though", "although", "yet", "however"))
_OBLIGES = {(verb, "to") for verb in ("has", "have", "needs", "got")}
_DEGREES = frozenset(
    ["all", "too", "so", "very", "overly", "a", "an", "any", "the", "much", "many", "of", "-"]
)
_LEADS = frozenset(["for", "with", "to", "on", "in", "at", "by", "off"])
_BEFORE_ALIAS = frozenset(
    ["for", "on", "with", "a", "my", "and", "very", "somewhere", "something", "travelling", "traveling"]
)
_OWNERS = {"owner", "owners"}  # "A friendly owner" is of the item, and "dog owners" are its visitors.
_COUNTED = frozenset(("adults", "people", "persons", "guests", "nights", "days"))  # "For 2 adults"
_OUTINGS = frozenset(("trip", "visit", "getaway", "travel", "break"))  # "A family trip" says only "family".


@dataclass(frozen=True)
class Settings:
    judged: float = 0.2  # A word is a topic if reviewers give an opinion in this share of its uses.
    least_uses: int = 3  # Of two words together, for it to tell how they belong


SETTINGS = Settings()


class Praise(IntEnum):
    NONE = 0  # A mention is enough.
    OF_IT = 1  # "A good story"
    FOR_IT = 2  # "Good for kids", where the item is praised
    IGNORED = 3  # "Is there a pool?" A complaint about it says so too.
    DENIES = 4  # "Does it have bugs?" A complaint says yes, and praise says no.


@dataclass(frozen=True)
class Wish:
    text: str  # In the request's own words, with their negation
    words: tuple[str, ...]
    gaps: tuple[int, ...]  # Each word's distance in tokens from the one before
    wanted: bool = True
    required: bool = False
    praise: Praise = Praise.NONE
    article: bool = False  # "A safe" is a thing, where "safe" is a quality.
    owned: bool = False  # "My dog" is no kind of dog, as a hot dog is.
    many: bool = False  # "Lots of weapons": to mention them is not enough.
    alternative: bool = False  # Whether "or" joins it to the wish before
    subject: bool = False  # "A strap that stays on": it says what the item is, which is no reason for it.
    stated: bool = True  # One that is not only helps to rank, and is neither met nor unmet.


@dataclass
class _Phrase:
    tokens: list[Token] = field(default_factory=list)  # With the small words before its first word
    words: list[int] = field(default_factory=list)  # Places in `tokens`
    negated: bool = False
    required: bool = False


class WishReader:
    def __init__(self, dictionary: Dictionary, domain: Domain) -> None:
        self.dictionary, self.domain = dictionary, domain
        self._uses = {word for kind in dictionary.kinds for word in grammar.USES.get(kind, ())}
        listed = domain.context_words.values()
        self._aliases = {words_of(alias) for words in listed for alias in words.aliases}
        self._unless = {words_of(phrase) for words in listed for phrase in expand(words.unless)}

    def read(self, tokens: list[Token], language: str, is_question: bool = False) -> tuple[list[Wish], int]:
        """The wishes, and the set of contexts."""
        wishes: dict[tuple[str, ...], Wish] = {}
        contexts = 0
        for phrase in (
            phrase
            for clause in _clauses(tokens)
            for phrase in self._phrases(grammar.normalised(clause), is_question)
        ):
            found, telling = self._contexts(phrase)
            contexts |= found
            if telling and (wish := self._wish(phrase, language, found)):
                wishes.setdefault(wish.words, wish)
        listed = list(wishes.values())
        if len(listed) > 1 and not self.dictionary.kinds and listed[0].wanted and not listed[0].praise:
            usages = [self.dictionary.usage(word) for word in listed[0].words]
            is_thing = all(usage.is_thing for usage in usages) or (len(usages) == 1 and listed[0].article)
            is_thing |= any(
                a.text == listed[0].words[-1] and b.text in _RELATIVES for a, b in pairwise(tokens)
            )
            # "Coffee and chocolate" are two of a kind.
            listed[0] = replace(
                listed[0], subject=is_thing and not _SUBORDINATES.isdisjoint(t.text for t in tokens)
            )
        return listed, contexts

    def _phrases(self, clause: list[Token], is_question: bool) -> Iterator[_Phrase]:
        spelled = [token.text for token in clause]
        # "A pool is a must" says so at its end.
        phrase = _Phrase(required=spelled[-1] in grammar.REQUIRES)
        for place, token in enumerate(clause):
            word, before = token.text, spelled[place - 1] if place else ""
            after = "".join(spelled[place + 1 : place + 2])
            within = before == "-" or (is_content(before) and is_content(after) and after not in _DISTANCES)
            is_kind = word in self.dictionary.kinds and not (
                within and self.dictionary.usage(after).adjective < 0.5
            )
            is_use = word in self._uses and not phrase.words  # "Where to stay", but not "a long stay"
            is_visitor = word in _OWNERS and bool(phrase.words) and self.dictionary.usage(before).is_thing
            if phrase.words and (is_kind or self._begins(phrase, spelled[place:], before, is_question)):
                yield phrase
                # "No pool and a gym" ends the negation, but "no pool or gym" does not.
                lasts = word in ("or", "nor") or (is_content(word) and word != "near")
                phrase = _Phrase(negated=phrase.negated and lasts, required=phrase.required)
            if (
                word in grammar.NEGATIONS
                or word == "too"
                or (word, before) in (("of", "sick"), ("of", "tired"))
            ):
                phrase.negated, phrase.words = True, []
            elif word in grammar.REQUIRES or (before, word) in _OBLIGES:
                phrase.required = True
            elif word in grammar.PREFERS:
                phrase.required = False
            elif word in ("very", "well"):  # "Very hot", "well made"
                qualifies = (is_content(after) or after == "-") and not phrase.negated
                phrase.words += [len(phrase.tokens)] * qualifies
            elif (
                (is_content(word) and not is_kind and not is_use and not is_visitor)
                or (before, word) == ("in", "place")
                or (is_particle(word) and (phrase.words or after == "-"))
            ):
                phrase.words.append(len(phrase.tokens))
            phrase.tokens.append(token)
        if phrase.words:
            yield phrase

    def _begins(self, phrase: _Phrase, rest: list[str], before: str, is_question: bool) -> bool:
        """Whether the first of the remaining words begins another wish."""
        word, last = rest[0], phrase.tokens[phrase.words[-1]].text
        if "-" in (word, before):
            return False
        # "Safe for kids" and "fun with friends" are whole, but "quiet with a pool" is not.
        for_whom = word == "for" or (word == "with" and self.domain.contexts_in(" ".join(rest[1:3])))
        described = phrase.tokens[phrase.words[0]].text if last in self._uses else last
        usage = self.dictionary.usage(described)
        if for_whom and before == last and usage.adjective > 0.2:
            return False
        if word in ("for", "with") and before in (last, "well") and last in grammar.WORKS:
            return False  # "Works with my amp"
        if word == "for":  # One word says too little alone: "a power supply for pedals".
            purpose = [*filter(is_content, takewhile(lambda word: word not in _BEGINS, rest[1:]))]
            return len(purpose) != 1 or bool(self.domain.contexts_in(purpose[0]))
        if rest[1:] and rest[1] in self.dictionary.kinds | _OUTINGS and self.domain.contexts_in(word):
            return True  # "A quiet family hotel"
        if word in _BEGINS or word in grammar.NEGATIONS or rest[1:2] == ["n't"] or word in ("too", "must"):
            return True
        if word in _RELATIVES:  # In a mixed shop, "a tuner that ..." first says what kind of item is meant.
            return not self.dictionary.kinds and not {*filter(is_content, rest)} <= grammar.WORKS
        if word in _DISTANCES:
            return last != "near" and any(map(is_content, rest[1:]))  # "A cafe nearby" ends with it.
        if is_question:  # "Are the pictures blurry?" asks one thing.
            return False
        if before != last or not is_content(word) or last in _DISTANCES:
            return word in grammar.PRAISE and before == last
        one, other = self.dictionary.usage(last), self.dictionary.usage(word)
        if one.adjective > 0.5:  # "Quiet clean hotel" is two wishes, and "charming old building" one.
            if not other.is_quality or phrase.tokens[0].text == "with":
                return False
            if rest[1:]:
                return not is_content(rest[1]) or rest[1] in self.dictionary.kinds
            # A last word may be a thing that the tagger takes for a quality: "durable cable".
            gaps = self.dictionary.gaps(last, word)
            return gaps.listed >= gaps.joined + gaps.reversed
        if one.noun < 0.5:
            return False
        # Keywords run together: "pool gym free parking". Reviewers list such words, and do not join them.
        gaps = self.dictionary.gaps(last, word)
        if other.adjective > 0.5:
            return any(map(is_content, rest[1:2])) and gaps.joined < SETTINGS.least_uses
        return gaps.listed > max(SETTINGS.least_uses, 3 * gaps.joined)

    def _contexts(self, phrase: _Phrase) -> tuple[int, bool]:
        """The contexts that a phrase states, and whether reviews that use its words would mean them too."""
        spelled = [token.text for token in phrase.tokens]
        words = [spelled[place] for place in phrase.words if spelled[place] not in _OUTINGS]
        folded = words_of(" ".join(words))
        if phrase.negated or (len(folded) > 1 and folded in self._unless):
            return 0, True
        # "For work" states a context, but "works with my amp" and "single player" do not.
        first = phrase.words[0]
        if (
            folded in self._aliases
            and list(folded) == words
            and (not first or spelled[first - 1] in _BEFORE_ALIAS)
        ):
            usage = self.dictionary.usage(words[0])
            return self.domain.contexts_in(" ".join(words)), usage.adjective > 0.8
        return self.domain.contexts_in(
            " ".join(word for word in folded if (word,) not in self._aliases)
        ), True

    def _wish(self, phrase: _Phrase, language: str, contexts: int) -> Wish | None:
        spelled = [token.text for token in phrase.tokens]
        places = [p for p in phrase.words if not (contexts and spelled[p] in _OUTINGS)]
        if places[1:] and spelled[places[0]] in grammar.WORKS and "for" in spelled[places[0] : places[1]]:
            places = places[1:]  # "Works well for groups" asks about groups.
        # "Walking distance to" and "close by" are one word each.
        places = [
            p for p in places if not (spelled[p] == "near" and p - 1 in places and spelled[p - 1] == "near")
        ]
        if all(spelled[p] in _DISTANCES or spelled[p].isdigit() or is_particle(spelled[p]) for p in places):
            return None  # As the "near" of a place that became a filter
        words, gaps = self._joined(spelled, places)
        lead = spelled[: places[0]]
        wish = Wish(
            text=self._label(phrase, language),
            words=tuple("near" if word == "far" else word for word in words),
            gaps=gaps,
            wanted=phrase.negated == (words[0] == "far"),
            required=phrase.required,
            praise=_praise(spelled, places[0]),
            article=lead[-1:] in (["a"], ["an"]),
            owned=not grammar.OWNS.isdisjoint(spelled),
            many=not phrase.negated and not QUANTITIES.isdisjoint(lead[-2:]),
            alternative=lead[:1] == ["or"] and not phrase.negated,
        )
        # "With the kids" is told as a context. "Good for kids", "romantic" and "brunch" are wishes as well.
        usage = self.dictionary.usage(words[0])
        is_judged = len(spelled) == 1 and usage.judged > SETTINGS.judged
        says_more = len(words) > 1 and not all(map(self.domain.contexts_in, words))
        is_wish = (
            says_more
            or not grammar.PRAISE.isdisjoint(spelled)
            or wish.required
            or usage.adjective > 0.5
            or is_judged
        )
        is_party = len(words) == 2 and words[0].isdigit() and bool(contexts or words[1] in _COUNTED)
        return wish if not is_party and (is_wish or not contexts) else replace(wish, stated=False)

    def _joined(self, spelled: list[str], places: list[int]) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """The words and their gaps, with "wi-fi" as "wifi" where reviewers mostly write that."""
        words: list[str] = []
        gaps: list[int] = []
        for before, place in zip([places[0] - 1, *places], places, strict=False):
            word, hyphen = spelled[place], spelled[place - 1] == "-" and place - before == 2
            whole = self.dictionary.uses(words[-1] + word) if hyphen else 0
            if whole and whole > self.dictionary.gaps(words[-1], word).anywhere:
                words[-1] += word
            else:
                words.append(word)
                gaps.append(place - before - hyphen)
        return tuple(words), tuple(gaps)

    def _label(self, phrase: _Phrase, language: str) -> str:
        """The phrase as the request has it: "not too loud", but "no smoke" for "I don't want any smoke"."""
        tokens, first, last = phrase.tokens, phrase.words[0], phrase.words[-1]
        spelled = [token.text for token in tokens]
        while last + 1 < len(tokens) and ("-" in spelled[last : last + 2] or spelled[last + 1] in _TAILS):
            last += 1
        last += spelled[last + 1 :] == ["on"]  # "Stays on"
        start = first
        while start and spelled[start - 1] in _OPENERS:
            start -= 1
        prefix = ""
        if start and spelled[start - 1] in grammar.NEGATIONS:
            start -= 1 + (start > 1 and spelled[start - 2] in ("do", "does", "wo", "will"))
            if spelled[start] == "n't":
                start, prefix = start + 1, "not "
        elif phrase.negated:
            start, prefix = (
                first,
                DENIALS[language][self.dictionary.usage(spelled[first]).adjective > 0.5] + " ",
            )
        else:
            while start < first and spelled[start] in ("a", "an", "the", "any", "with", "to", "of", "-"):
                start += 1
            start -= spelled[start] == "lot" and start > 0
        return prefix + _spelled(tokens[start : last + 1])


_OPENERS = _DEGREES | QUANTITIES | _LEADS | grammar.OWNS | grammar.PRAISE
_TAILS = grammar.PRAISE | {"well", "allowed", "options", "facilities", "distance"} | grammar.PEOPLE | _OWNERS


def _praise(spelled: list[str], first: int) -> Praise:
    places = [place for place, word in enumerate(spelled) if word in grammar.PRAISE]
    if not places:
        return Praise.FOR_IT if spelled[0] == "for" and len(spelled) > first + 1 else Praise.NONE
    return Praise.OF_IT if _LEADS.isdisjoint(spelled[places[0] : first]) else Praise.FOR_IT


def _clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        joins = token.text == "-" and before and after and before.end + 1 == after.start
        if joins or (is_word(token) and token.text not in _ENDS_CLAUSE):
            clause.append(token)
        elif token.text in ("&", "/", "+"):
            clause.append(token._replace(text="or" if token.text == "/" else "and"))
        elif clause:
            yield clause
            clause = []
    if clause:
        yield clause


def _spelled(tokens: list[Token]) -> str:
    pairs = zip([tokens[0], *tokens], tokens, strict=False)
    return "".join(" " * (before.end < token.start) + token.typed for before, token in pairs)
