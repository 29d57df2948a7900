"""The kind and plain form of each character, and the keys that stand for spellings."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from saywhy.arrays import Array
from saywhy.text.kernels import helper

# Kinds of character. Those from DIGIT on make up words.
IGNORED, SPACE, NEWLINE, PARAGRAPH, MARK, DIGIT, LETTER, CAPITAL = range(8)

EMPTY_KEY = np.uint64(0xCBF29CE484222325)
PLANE = 0x10000  # Characters beyond it, which are mostly emoji, are marks.
_KINDS = {"Lu": CAPITAL, "Lt": CAPITAL, "Nd": DIGIT, "Cf": IGNORED, "Cs": IGNORED, "Cc": SPACE}
_KIND_GROUPS = {"L": LETTER, "M": LETTER, "Z": SPACE}
APOSTROPHES = dict.fromkeys("‘’‚‛ʼ`´′", "'")
_PLAIN = APOSTROPHES | dict.fromkeys("“”„‟«»″", '"') | dict.fromkeys("–―", "—")
_PLAIN |= dict(zip("‐‑−。！？，", "---.!?,", strict=True))
_BREAKS = {"\n": NEWLINE, "\u2028": NEWLINE, "\u2029": PARAGRAPH}


def described(code: int) -> tuple[int, int]:
    """A character's plain, lower-case form, and its kind."""
    if code >= PLANE:
        return code, MARK
    # As in HTML, the C1 controls stand for what Windows put there, such as curly quotes.
    character = bytes([code]).decode("cp1252", "replace") if 0x80 <= code < 0xA0 else chr(code)
    category, plain = unicodedata.category(character), _PLAIN.get(character, character)
    kind = _BREAKS.get(character) or _KINDS.get(category, _KIND_GROUPS.get(category[0], MARK))
    if 0x3040 <= code < 0xA000 or plain == "'":  # Chinese and Japanese have no spaces: each is a token.
        kind = MARK
    elif 0xFE00 <= code < 0xFE10:  # Variation selectors
        kind = IGNORED
    return ord(plain.lower()[0] if kind == CAPITAL else plain), kind


@cache
def character_tables() -> tuple[Array, Array]:
    """`described` for each code point in the basic plane."""
    plain, kinds = zip(*map(described, range(PLANE)), strict=True)
    return np.array(plain, np.int32), np.array(kinds, np.uint8)


@helper
def key(codes: Array, start: int, end: int) -> np.uint64:
    """The FNV-1a hash that stands for a spelling."""
    value = EMPTY_KEY
    for i in range(start, end):
        value = extended(value, codes[np.uint64(i)])
    return value


@helper
def extended(key: np.uint64, code: int) -> np.uint64:
    """The key of a spelling with one more character."""
    return (key ^ np.uint64(code)) * np.uint64(0x100000001B3)


@np.errstate(over="ignore")
def keys_of(names: Iterable[str]) -> Array:
    return np.array([key(np.frombuffer(name.encode(), np.uint8), 0, len(name)) for name in names])


@helper
def position(keys: Array, wanted: np.uint64) -> int:
    for i in range(len(keys)):
        if keys[i] == wanted:
            return i
    return -1
