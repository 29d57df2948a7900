"""From a request's text to filters, named items, contexts and wishes."""

from dataclasses import dataclass, field
from functools import lru_cache, partial

import polars as pl

from saywhy.mining.domain import Domain
from saywhy.search import grammar
from saywhy.search.dictionary import SETTINGS, Dictionary
from saywhy.search.labels import Labels
from saywhy.search.names import Named, named_items
from saywhy.search.quantities import limits_in
from saywhy.search.questions import Question, question, reworded
from saywhy.search.spelling import correction
from saywhy.search.translation import translate
from saywhy.search.values import ValueFinder
from saywhy.search.wishes import Wish, WishReader
from saywhy.text.phrases import Token, unaccented

MOST_WISHES = 12
ENGLISH_RATE = 0.002  # The uses per review from which a word is surely no foreign one
MOST_VALUES = 200  # That the words of one request may stand for


@dataclass
class Parsed:
    language: str | None = None
    conditions: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # By field and sign
    named: list[Named] = field(default_factory=list)
    contexts: int = 0
    wishes: list[Wish] = field(default_factory=list)
    corrected: dict[str, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Parser:
    """Each step takes its words out of the request, and what is left at the end is wishes."""

    def __init__(self, dictionary: Dictionary, labels: Labels, domain: Domain, fields: pl.DataFrame) -> None:
        self.dictionary, self.labels, self.domain, self.fields = dictionary, labels, domain, fields
        self._values, self._wishes = ValueFinder(labels, dictionary), WishReader(dictionary, domain)
        self._correction = lru_cache(SETTINGS.cached)(
            partial(correction, dictionary=dictionary, labels=labels)
        )

    def parse(self, text: str) -> Parsed:
        language, text, tokens = translate(text, self._is_english, self._is_name)
        parsed = Parsed(language)
        for start, end in grammar.distances(text):
            tokens = grammar.cut(tokens, start, end, "near", text[start:end])
        for span in grammar.indifference(text):
            tokens = grammar.cut(tokens, *span)
        for step in self._take_limits, self._correct, self._take_names, self._take_values:
            tokens = step(tokens, text, parsed)
        wishes, parsed.contexts = self._wishes.read(tokens, language or "en")
        if len(wishes) > MOST_WISHES:
            parsed.notices.append(f"Only the request's first {MOST_WISHES} wishes count.")
        parsed.wishes = wishes[:MOST_WISHES] + parsed.wishes[:MOST_WISHES]
        words = dict.fromkeys(word for wish in wishes[:MOST_WISHES] if wish.stated for word in wish.words)
        if unknown := [word for word in words if not (self.dictionary.rate(word) or self.labels.uses(word))]:
            parsed.unknown += unknown
            parsed.notices.append(f"No review has these words: {', '.join(unknown)}.")
        parsed.unknown, parsed.notices = [*dict.fromkeys(parsed.unknown)], [*dict.fromkeys(parsed.notices)]
        return parsed

    def parse_question(self, text: str) -> tuple[str | None, list[Question]]:
        """The language of a question about one item, and each thing that it asks."""
        language, text, tokens = translate(text, self._is_english, self._is_name)
        tokens = self._correct(reworded(tokens), text, Parsed())
        wishes = self._wishes.read(tokens, language or "en", is_question=True)[0][:MOST_WISHES]
        return language, [question(wish, tokens, self.dictionary) for wish in wishes]

    def _is_english(self, word: str) -> bool:
        common = self.dictionary.uses(word) > ENGLISH_RATE * self.dictionary.reviews
        return common or word in grammar.SMALL_WORDS or word in self.dictionary.kinds

    def _is_name(self, word: str) -> bool:
        return word not in grammar.SMALL_WORDS and self.labels.uses(word) > 0

    def _take_limits(self, tokens: list[Token], text: str, parsed: Parsed) -> list[Token]:
        for start, end, name, bounds in list(limits_in(text, tokens, self.fields)):
            if not any(start <= token.start < end and token.text not in (",", "near") for token in tokens):
                continue  # It is a distance, or the visitor does not care.
            if name is None:
                parsed.unknown.append(text[start:end])
                parsed.notices.append(f'The items have no price, so "{text[start:end]}" limits nothing.')
            for sign, value in bounds if name else ():
                parsed.conditions.setdefault((name or "", sign), []).append(f"{value:.12g}")
            tokens = grammar.cut(tokens, start, end)
        return tokens

    def _correct(self, tokens: list[Token], text: str, parsed: Parsed) -> list[Token]:
        corrected = []
        for token in tokens:
            word = self._correction(token.text)
            is_slip = word != token.text and not self.domain.contexts_in(token.text)
            if is_slip and token.text == unaccented(token.typed.lower()):
                parsed.corrected[token.typed] = word.capitalize() if token.capital else word
                token = token._replace(text=word, typed=parsed.corrected[token.typed])
            corrected.append(token)
        if parsed.corrected:
            pairs = (f'"{typed}" as "{word}"' for typed, word in parsed.corrected.items())
            parsed.notices.append(f"Read {', '.join(pairs)}.")
        return corrected

    def _take_names(self, tokens: list[Token], text: str, parsed: Parsed) -> list[Token]:
        parsed.named = list(named_items(tokens, text, self.labels, self.dictionary))
        for named in parsed.named:
            tokens = grammar.cut(tokens, named.start, named.end)
        return tokens

    def _take_values(self, tokens: list[Token], text: str, parsed: Parsed) -> list[Token]:
        left, negated, end = tokens, False, 0
        for mention in self._values.find(tokens):
            between = {token.text for token in tokens if end <= token.start < mention.start}
            negated = grammar.is_negated(tokens, mention.start) or (
                negated and between <= {"or", "nor", "in"}
            )
            end, value, typed = mention.end, mention.value, text[mention.start : mention.end]
            if value is None:
                parsed.unknown.append(typed)
                parsed.notices.append(f"No item is listed in {typed}, so the list is not limited by it.")
                # It may be a district, which reviewers would name.
                words = tuple(filter(grammar.is_content, mention.words))
                parsed.wishes += [Wish(typed, words, (1,) * len(words), not negated, stated=False)] * bool(
                    words
                )
            elif sum(map(len, parsed.conditions.values())) + len(value.values) > MOST_VALUES:
                continue
            else:
                key = value.field, "!=" if negated else "="
                earlier = parsed.conditions.get(key, [])
                # "Portland, Oregon" narrows, and "Portland or Seattle" widens.
                narrowed = set() if negated or "or" in between else set(earlier) & set(value.values)
                parsed.conditions[key] = sorted(narrowed or {*earlier, *value.values})
            left = grammar.cut(left, mention.start, end)
        return left
