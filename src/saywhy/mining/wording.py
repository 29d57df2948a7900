"""How the phrases in word lists are spelled, and which forms count as one word."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from saywhy.text.phrases import split

_DETACHED = re.compile(r" (?='\w)")  # As the pattern "we are|'re" leaves it
_SILENT_E = ("che", "she", "sse", "xe", "oe")
PLURAL = re.compile("(^|[^sui])s$")


def fold(word: str) -> str:
    """What a word shares with its plural. Porter's stems would also join "parking" and "park"."""
    if len(word) > 3 and is_plural(word):
        word = word[:-1]
    if len(word) > 3 and word.endswith("ie"):
        return word[:-2] + "y"
    return word[:-1] if len(word) > 4 and word.endswith(_SILENT_E) else word


def is_plural(word: str) -> bool:
    return bool(PLURAL.search(word[-2:]))


def forms(folded: str) -> list[str]:
    """The spellings that fold to this one."""
    root = folded[:-1]
    spellings = folded, folded + "s", folded + "e", folded + "es", root + "ie", root + "ies"
    return [spelling for spelling in spellings if fold(spelling) == folded]


@lru_cache(1 << 15)
def words_of(phrase: str) -> tuple[str, ...]:
    """A phrase's folded words, cut as the tokeniser cuts them. A hyphen counts as a space."""
    tokens = [token for token in split(_DETACHED.sub("", phrase.replace("_", " "))) if token.text != "-"]
    return tuple(fold(token.text if token.typed.isascii() else token.typed.lower()) for token in tokens)


def expand(patterns: Iterable[str]) -> Iterator[str]:
    """The phrases that patterns stand for: "my|our own| car" has two choices, then an optional word."""
    for pattern in patterns:
        for choice in product(*(slot.split("|") for slot in pattern.split())):
            if phrase := " ".join(filter(None, choice)):
                yield phrase


def split_list(text: str) -> tuple[str, ...]:
    """The entries of a comma-separated list."""
    return tuple(filter(None, (" ".join(entry.split()) for entry in text.split(","))))
