"""Read a question about one item: what is asked, and what to tell if nobody speaks of just that."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import PRAISE
from saywhy.search.wishes import Praise, Wish
from saywhy.text.phrases import Token

GOOD = 0.3  # The least valence of a word that is praise in itself, so that a complaint cannot say yes to it
_OPINIONS = "how is ", "how are ", "how was ", "how 's "  # "How is the breakfast?"
_EXISTENCE = "is there ", "are there ", "do they have ", "does it have "
_WHEN = frozenset(("at", "in", "during"))


class Question(NamedTuple):
    wish: Wish
    subject: Wish | None  # Its main word: "noisy" of "noisy at night", "pool" of "is the pool heated?"
    is_answered_by_subject: bool  # To mention a pool is not to say that it is heated.


def reworded(tokens: list[Token]) -> list[Token]:
    """As a request would have it, less what nothing here can answer: a comparison."""
    spelled = [token.text for token in tokens]
    if spelled[:2] in (["how", "far"], ["how", "close"]):
        place = next((p for p in reversed(range(len(tokens))) if spelled[p] in ("from", "to")), 2)
        return [tokens[1]._replace(text="near", typed="near"), *tokens[place + 1 :]]
    # "Too loud" in a request asks for quiet, but yes to "is it too loud?" means loud.
    return [] if "than" in spelled else [token for token in tokens if token.text != "too"]


def question(wish: Wish, tokens: list[Token], dictionary: Dictionary) -> Question:
    spelled = [token.text for token in tokens]
    opening, (name, _, last) = " ".join(spelled[:3]) + " ", wish.text.rpartition(" ")
    if wish.praise == Praise.OF_IT and last.lower() in PRAISE and name.lower() == " ".join(wish.words):
        wish = replace(wish, text=name)  # "Is the food good?" asks how the food is.
    if not wish.praise and (opening.startswith(_OPINIONS) or wish.text.endswith(" well")):
        wish = replace(wish, praise=Praise.OF_IT)
    elif not wish.praise and wish.wanted:
        wish = replace(wish, praise=_sides(wish.words, opening.startswith(_EXISTENCE), dictionary))
    if len(wish.words) == 1 or not wish.wanted:
        return Question(wish, None, False)
    first, *rest = wish.words
    # What is noisy is mostly so at night too, but what is safe need not be "safe to walk".
    is_when = len(rest) == 1 and any(word == first and after in _WHEN for word, after in pairwise(spelled))
    is_when &= not dictionary.usage(first).is_thing
    things = (
        word
        for word, after, gap in zip(wish.words, [*rest, ""], [*wish.gaps[1:], 0], strict=True)
        if dictionary.usage(word).is_thing and not (gap == 1 and dictionary.usage(after).is_thing)
    )
    word = first if is_when else next(things, None)
    if word is None or dictionary.is_ubiquitous(word) or not (is_when or word == first or wish.gaps[1] == 1):
        return Question(wish, None, False)
    typed = next((token.typed for token in tokens if token.text == word), word)
    return Question(wish, Wish(typed, (word,), (1,), praise=_sides((word,), True, dictionary)), is_when)


def _sides(words: tuple[str, ...], asks_existence: bool, dictionary: Dictionary) -> Praise:
    if any(map(dictionary.is_fault, words)):
        return Praise.DENIES
    usages = [usage for usage in map(dictionary.usage, words) if not usage.is_thing]
    is_praise = any(usage.valence > GOOD for usage in usages)
    return Praise.NONE if is_praise and not (asks_existence and len(words) > 1) else Praise.IGNORED
