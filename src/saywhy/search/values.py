"""The values of the catalogue's fields that a request names: "in Seattle", "by Acme"."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import is_content
from saywhy.search.labels import LONGEST_VALUE, Labels, Value
from saywhy.text.phrases import Token

_CUES = frozenset(("in", "by", "from"))
_PLACE_FIELD = re.compile(
    "city|town|country|state|region|area|location|neighbou?rhood|district|destination|address"
)
_INSIDE = frozenset(["-", "'s", "&", "."])  # Marks that a name may have within it


class Mention(NamedTuple):
    start: int
    end: int
    words: tuple[str, ...]
    value: Value | None  # None for a place that no item is listed in


class ValueFinder:
    def __init__(self, labels: Labels, dictionary: Dictionary) -> None:
        self.labels, self.dictionary = labels, dictionary
        self._has_places = any(_PLACE_FIELD.search(field.lower()) for field in labels.fields)

    def find(self, tokens: list[Token]) -> Iterator[Mention]:
        tokens = _without_marks(tokens)
        first = 0
        while first < len(tokens):
            mention = self._value_at(tokens, first) or self._unknown_place_at(tokens, first)
            if mention:
                yield mention
            first += len(mention.words) if mention else 1

    def _value_at(self, tokens: list[Token], first: int) -> Mention | None:
        spelled = tuple(token.text for token in tokens)
        for end in range(min(len(tokens), first + LONGEST_VALUE), first, -1):
            value = self.labels.value(spelled[first:end])
            if value and self._means(value, tokens, first, end):
                break
        else:
            return None
        if not _PLACE_FIELD.search(value.field.lower()):
            return _mention(tokens[first:end], value)
        state = end + (spelled[end : end + 1] == (",",))
        if state < len(tokens) and _abbreviates(tokens[state], value):  # "Seattle, WA"
            return _mention(tokens[first : state + 1], value)
        # One shared word does not make "Washington DC" Seattle, Washington, nor "New Mexico" Mexico City.
        start, last = first, end
        while last < len(tokens) and self._extends(tokens[last], value):
            last += 1
        if first and tokens[first - 1].capital and self.labels.value(spelled[first - 1 : first]):
            start -= not self._is_part(spelled[first - 1], value)
        if state > end < len(tokens) - 1 and self._is_other_region(tokens[state], value):
            last = state + 1
        if last > end or start < first or self._is_fragment(spelled[first:end], value):
            return _mention(tokens[start:last], None)._replace(words=spelled[first:last])
        return _mention(tokens[first:end], value)

    def _unknown_place_at(self, tokens: list[Token], first: int) -> Mention | None:
        if not (self._has_places and first and tokens[first - 1].text == "in"):
            return None
        end = first
        while end < len(tokens) and self._is_name(tokens[end]):
            end += 1
        # "In Downtown Seattle" has a value further on.
        further = [self._value_at(tokens, place) for place in range(first + 1, end)]
        known = any(mention and mention.value for mention in further)
        return _mention(tokens[first:end], None) if end > first and not known else None

    def _is_name(self, token: Token) -> bool:
        usage = self.dictionary.usage(token.text)
        return is_content(token.text) and not token.text.isdigit() and (token.capital or usage.name > 0.5)

    def _means(self, value: Value, tokens: list[Token], first: int, end: int) -> bool:
        """Whether these words mean the value: "Seattle" does, but not the "central" of "Central Mexico"."""
        content = [token for token in tokens[first:end] if is_content(token.text)]
        cued = first and tokens[first - 1].text in _CUES
        if cued and value.whole:
            return True
        if not content or all(token.text.isdigit() for token in content):
            return False
        # An entry of a list, such as an amenity, is a wish.
        if self.labels.table[value.field].dtype != pl.String and not cued:
            return False
        if not value.whole and not (tokens[first] in content and tokens[end - 1] in content):
            return False
        leads = not first and all(self.dictionary.usage(token.text).name > 0.8 for token in content)
        if leads or (cued and all(map(self._is_name, content))):
            return True
        return self._belongs(min((token.text for token in content), key=self.dictionary.uses), value)

    def _belongs(self, word: str, value: Value) -> bool:
        """Whether reviewers use a word mostly of the items that have the value, or do not use it at all."""
        uses = np.zeros(len(self.labels.table), np.float32)
        for index in self.dictionary.indexes:
            uses[: len(index.item_reviews)] += np.diff(index.postings(word).searchsorted(index.item_edges))
        holders, others = (uses[items].sum() for items in self.labels.holders(value))
        return 2 * holders > others or not uses.any()

    def _extends(self, token: Token, value: Value) -> bool:
        """Whether the next word makes it another place, and not a part of this one, as "Paris Louvre" is."""
        if not self._is_name(token) or token.text in self.dictionary.kinds:
            return False
        usage = self.dictionary.usage(token.text)
        return not usage.uses or (usage.name > 0.5 and not self._belongs(token.text, value))

    def _is_part(self, word: str, value: Value) -> bool:
        other = self.labels.value((word,))
        return not other or other.field != value.field or not set(other.values).isdisjoint(value.values)

    def _is_other_region(self, token: Token, value: Value) -> bool:
        """Whether a word after a comma puts the place elsewhere: "Paris, Texas", but not "Paris, Berlin"."""
        if len(token.text) == 2 and token.capital and not self.labels.value((token.text,)):
            return is_content(token.text)
        other = self.labels.value((token.text,))
        if not other or self._is_part(token.text, value):
            return False
        return not any(listed.lower().startswith(token.text) for listed in other.values)

    def _is_fragment(self, words: tuple[str, ...], value: Value) -> bool:
        """Whether reviewers hardly use a word but with its neighbour in the value, as "York" after "New"."""
        if value.whole or len(words) > 1:
            return False
        [word], pairs = words, set()
        for listed in value.values:
            parts = re.findall(r"\w+", listed.lower())
            pairs |= {pair for pair in pairwise(parts) if pair[1] == word}
        together = sum(self.dictionary.gaps(*pair).joined for pair in pairs)
        return 2 * together > self.dictionary.uses(word) > 0


def _mention(tokens: list[Token], value: Value | None) -> Mention:
    return Mention(tokens[0].start, tokens[-1].end, tuple(token.text for token in tokens), value)


def _abbreviates(token: Token, value: Value) -> bool:
    """Whether two letters could stand for what follows the first word of a value."""
    if len(token.text) != 2 or not (token.capital or is_content(token.text)):
        return False
    first, second = map(re.escape, token.text)
    return any(re.search(rf"\W{first}.*{second}", listed.lower()) for listed in value.values)


def _without_marks(tokens: list[Token]) -> list[Token]:
    """As the catalogue's values are cut: "Levi's" is "levis", and "Winston-Salem" two words."""
    kept: list[Token] = []
    for token, after in zip(tokens, [*tokens[1:], None], strict=False):
        if kept and token.text == "'s":
            kept[-1] = kept[-1]._replace(text=kept[-1].text + "s", end=token.end)
        elif token.text not in _INSIDE or (token.text == "." and kept and len(kept[-1].text) > 2 and after):
            plain = token.text.replace("'", "") or token.text
            kept.append(token if plain == token.text else token._replace(text=plain))
    return kept
