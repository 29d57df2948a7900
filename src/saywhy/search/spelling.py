"""Correct slips against the words of the reviews and of the catalogue."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import is_content
from saywhy.search.labels import Labels
from saywhy.text.vectors import known_words


@dataclass(frozen=True)
class SpellingSettings:
    shortest: int = 4  # Letters; a shorter word is never corrected.
    long: int = 8  # A word of so many letters may have two slips.
    common: float = 0.01  # A word with this many uses per review is no slip.
    commoner: int = 10  # A correction has this many times the uses of what was typed.
    label_uses: int = 20  # An item with the word in its name or details counts as this many uses.
    likelier: int = 20  # Letters are left out or swapped so much more often than added or mistaken.


SETTINGS = SpellingSettings()


def near_words(word: str, words: list[str]) -> dict[str, int]:
    """Those that the word could be a slip for, with the number of edits."""
    from rapidfuzz import distance, process

    edits = (len(word) >= SETTINGS.shortest) + (len(word) >= SETTINGS.long)
    found = process.extract(word, words, scorer=distance.OSA.distance, score_cutoff=edits, limit=None)
    return {other: int(count) for other, count, _ in found}


def correction(word: str, dictionary: Dictionary, labels: Labels) -> str:
    """The word itself, unless it is no English and lies next to one that is far commoner here."""
    if not (word.isalpha() and word.isascii() and is_content(word)) or labels.uses(word):
        return word
    own = dictionary.uses(word)
    is_common = own > SETTINGS.common * dictionary.reviews
    # A short word is close to many others, so one that the package knows stands: "wifi" is no "wife".
    if is_common or (len(word) <= SETTINGS.shortest and word in known_words()):
        return word
    if _english.cache_info().currsize and word in _english():  # Slow to load, but then the quickest test
        return word
    choices = {}
    listed = dictionary.vectors.listed  # They are in about the order of their uses.
    commoner = bisect_left(
        listed, True, key=lambda other: 2 * dictionary.uses(other) < SETTINGS.commoner * own
    )
    for words in listed[:commoner], labels.names.words, labels.values.words:
        for other, edits in near_words(word, words).items():
            uses = dictionary.uses(other) + SETTINGS.label_uses * labels.uses(other)
            if edits and uses >= SETTINGS.commoner * own and not _inflects(word, other):
                likely = len(other) > len(word) or sorted(other) == sorted(word)
                choices[other] = -edits, uses * SETTINGS.likelier ** (likely + (other[0] == word[0]))
    return max(choices, key=choices.__getitem__) if choices and word not in _english() else word


def _inflects(word: str, other: str) -> bool:
    return word == other + "s" or other == word + "s"


@cache
def _english() -> Iterable[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
