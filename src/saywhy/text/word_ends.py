"""Where a word ends. The scanner compiles this rule for reviews; for a request it runs as plain Python.

`codes` and `kinds` are a text's plain characters and their kinds, with two spaces after them.
"""

import numpy as np

from saywhy.arrays import Array
from saywhy.text.characters import DIGIT, LETTER, MARK, key, keys_of, position
from saywhy.text.kernels import helper

_APOSTROPHE, _DOT, _COMMA, _COLON, _SLASH, _N, _O, _T = b"'.,:/not"
_CLITICS = keys_of(["s", "re", "ve", "ll", "d", "m"])
_BEFORE_NT = "do does did is are was were has have had ca could wo would should ai"  # As in "didnt"
_AUXILIARIES = keys_of(_BEFORE_NT.split())
_CANNOT, _WWW, _HTTP, _HTTPS = keys_of(["cannot", "www", "http", "https"])


@helper
def word_end(codes: Array, kinds: Array, start: int, end: int) -> int:
    """Where a word ends, given where its first letters do. One test lets nearly all words through."""
    at = np.uint64(end)  # An unsigned index spares Numba's test for a negative one.
    last, before = codes[np.uint64(end - 1)], codes[np.uint64(max(end - 2, 0))]
    goes_on = (kinds[at] == MARK) & (kinds[np.uint64(end + 1)] >= MARK)
    return (
        _odd_word_end(codes, kinds, start)
        if goes_on | (last == _T) & ((before == _N) | (before == _O))
        else end
    )


@helper
def _odd_word_end(codes: Array, kinds: Array, start: int) -> int:
    """A word ends after "4.50", "u.s.a", "o'clock" or a web address, and before "'s" or "n't"."""
    end = part = start  # The last part is what follows the last mark inside the word.
    while True:
        while kinds[end] >= DIGIT:
            end += 1
        mark, following = codes[end], kinds[end + 1]
        if kinds[end] != MARK:
            break
        if (mark == _COLON and codes[end + 1] == _SLASH) or (mark == _DOT and following >= DIGIT):
            name = key(codes, start, end)
            if name == _WWW or name == _HTTP or name == _HTTPS:  # noqa: SIM109
                while kinds[end] >= MARK:
                    end += 1
                while kinds[end - 1] == MARK and codes[end - 1] != _SLASH:
                    end -= 1
                return end
        if following == DIGIT:
            joins = kinds[end - 1] == DIGIT and (mark == _DOT or mark == _COMMA or mark == _COLON)  # noqa: SIM109
        elif following < DIGIT:
            joins = False
        elif mark == _DOT:
            joins = end - part == 1 and kinds[part] >= LETTER and kinds[end + 2] < DIGIT
        else:
            joins = mark == _APOSTROPHE and clitic_end(codes, kinds, end) < 0
        if not joins:
            break
        end = part = end + 1
    if end - start > 3 and codes[end - 1] == _T:
        if codes[end - 2] == _APOSTROPHE and codes[end - 3] == _N:
            return end - 3
        if codes[end - 2] == _N and position(_AUXILIARIES, key(codes, start, end - 2)) >= 0:
            return end - 2
        if codes[end - 2] == _O and key(codes, start, end) == _CANNOT:
            return end - 3
    return end


@helper
def clitic_end(codes: Array, kinds: Array, start: int) -> int:
    """Where an "'s" or the like ends, if one starts here and follows a word; or else -1."""
    if codes[start] != _APOSTROPHE or start == 0 or kinds[start - 1] < DIGIT:
        return -1
    end = start + 1
    while kinds[end] >= DIGIT:
        end += 1
    return end if position(_CLITICS, key(codes, start + 1, end)) >= 0 else -1


@helper
def is_not(codes: Array, start: int, end: int) -> bool:
    """Whether a word is "n't" or "nt"."""
    ends_match = (codes[np.uint64(start)] == _N) & (codes[np.uint64(end - 1)] == _T)
    return ends_match and (end - start == 2 or (end - start == 3 and codes[start + 1] == _APOSTROPHE))
