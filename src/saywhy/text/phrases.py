"""Cut a short text, such as a request or a name, as the scanner cuts reviews, but without loading Numba."""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from saywhy.text.characters import APOSTROPHES, CAPITAL, DIGIT, IGNORED, MARK, PLANE, described
from saywhy.text.word_ends import clitic_end, is_not, word_end

_STRAIGHT = str.maketrans(APOSTROPHES)
ACCENTS = "[\u0300-\u036f]"


class Token(NamedTuple):
    text: str  # In lower case, and without accents
    start: int
    end: int
    capital: bool = False
    typed: str = ""


class _Characters(dict[int, int | None]):
    """A table for `str.translate` that gives one half of `described`, and drops what is ignored."""

    def __init__(self, half: int) -> None:
        self._half = half

    def __missing__(self, code: int) -> int | None:
        both = described(code)
        value = None if both[1] == IGNORED else both[self._half]
        return self.setdefault(code, value) if code < PLANE else value


_PLAIN, _KINDS = _Characters(0), _Characters(1)
_SHOWN = re.compile(f"[{chr(DIGIT)}-{chr(CAPITAL)}]+|{chr(MARK)}".encode())


@np.errstate(over="ignore")  # Keys wrap around.
def split(text: str) -> list[Token]:
    """The words and marks of a text. "Didn't" is "did" and "n't". Each mark is a token, even in markup."""
    spaced = text + "  "
    plain, tokens, end = spaced.translate(_PLAIN), [], 0
    codes: Any = [*map(ord, plain)]
    kinds: Any = spaced.translate(_KINDS).encode()
    typed, places = text if text.isascii() else text.translate(_STRAIGHT), [*range(len(spaced))]
    if len(plain) < len(spaced):
        places = [place for place in places if _KINDS[ord(spaced[place])] is not None]
    while found := _SHOWN.search(kinds, end):
        start, end = found.span()
        kind = kinds[start]
        end = word_end(codes, kinds, start, end) if kind > MARK else max(clitic_end(codes, kinds, start), end)
        form, first, last = plain[start:end], places[start], places[end - 1] + 1
        form = "n't" if is_not(codes, start, end) else unaccented(form) or form
        tokens.append(Token(form, first, last, kind == CAPITAL, typed[first:last]))
    return tokens


def unaccented(word: str) -> str:
    return word if word.isascii() else re.sub(ACCENTS, "", unicodedata.normalize("NFD", word))
