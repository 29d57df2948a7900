"""Cut a short text, such as a request or a name, as the scanner cuts reviews, but without loading Numba."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from saywhy.text.characters import APOSTROPHES, CAPITAL, DIGIT, IGNORED, MARK, described
from saywhy.text.word_ends import clitic_end, is_not, word_end

_STRAIGHT = str.maketrans(APOSTROPHES)
_described = lru_cache(4_096)(described)
ACCENTS = "[\u0300-\u036f]"


class Token(NamedTuple):
    text: str  # In lower case, and without accents
    start: int
    end: int
    capital: bool = False
    typed: str = ""


@np.errstate(over="ignore")  # Keys wrap around.
def split(text: str) -> list[Token]:
    """The words and marks of a text. "Didn't" is "did" and "n't". Each mark is a token, even in markup."""
    characters = enumerate(map(_described, map(ord, text + "  ")))
    columns: Any = zip(*[(place, *both) for place, both in characters if both[1] != IGNORED], strict=True)
    places, codes, kinds = columns
    plain, typed, tokens, end = "".join(map(chr, codes)), text.translate(_STRAIGHT), [], 0
    for start, kind in enumerate(kinds):
        if start < end or kind < MARK:
            continue
        end = start
        while kinds[end] >= DIGIT:
            end += 1
        end = (
            word_end(codes, kinds, start, end)
            if kind > MARK
            else max(clitic_end(codes, kinds, start), start + 1)
        )
        form, first, last = plain[start:end], places[start], places[end - 1] + 1
        form = "n't" if is_not(codes, start, end) else unaccented(form) or form
        tokens.append(Token(form, first, last, kind == CAPITAL, typed[first:last]))
    return tokens


def unaccented(word: str) -> str:
    return word if word.isascii() else re.sub(ACCENTS, "", unicodedata.normalize("NFD", word))
