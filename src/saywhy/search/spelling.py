"""Correct slips against the words of the reviews and of the catalogue."""

from collections.abc import Iterable
from functools import cache

from saywhy.search.dictionary import Dictionary
from saywhy.search.grammar import is_content
from saywhy.search.labels import Labels
from saywhy.text.vectors import known_words

SHORTEST, LONG = 4, 8  # Letters: a shorter word is never corrected, and a long one may have two slips.
COMMON = 0.01  # A word with this many uses per review is no slip.
COMMONER = 10  # A correction has this many times the uses of what was typed.
LABEL_USES = 20  # An item with the word in its name or details counts as this many uses.
LIKELIER = 20  # Letters are left out or swapped so much more often than they are added or mistaken.


def near_words(word: str, words: list[str]) -> dict[str, int]:
    """Those that the word could be a slip for, with the number of edits."""
    from rapidfuzz import distance, process

    edits = (len(word) >= SHORTEST) + (len(word) >= LONG)
    found = process.extract(word, words, scorer=distance.OSA.distance, score_cutoff=edits, limit=None)
    return {other: int(count) for other, count, _ in found}


def correction(word: str, dictionary: Dictionary, labels: Labels) -> str:
    """The word itself, unless it is no English and lies next to one that is far commoner here."""
    if not (word.isalpha() and word.isascii() and is_content(word)) or labels.uses(word):
        return word
    own = dictionary.uses(word)
    is_common = own > COMMON * dictionary.reviews
    # A short word is close to many others, so one that the package knows stands: "wifi" is no "wife".
    if is_common or (len(word) <= SHORTEST and word in known_words()):
        return word
    choices = {}
    for words in dictionary.vectors.listed, labels.names.words, labels.values.words:
        for other, edits in near_words(word, words).items():
            uses = dictionary.uses(other) + LABEL_USES * labels.uses(other)
            if edits and uses >= COMMONER * own and not _inflects(word, other):
                likely = len(other) > len(word) or sorted(other) == sorted(word)
                choices[other] = -edits, uses * LIKELIER ** (likely + (other[0] == word[0]))
    return max(choices, key=choices.__getitem__) if choices and word not in _english() else word


def _inflects(word: str, other: str) -> bool:
    return word == other + "s" or other == word + "s"


@cache
def _english() -> Iterable[str]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
