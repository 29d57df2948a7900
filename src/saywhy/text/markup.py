"""From UTF-8 with markup in it to plain, lower-case characters that remember where they stood."""

from html.entities import name2codepoint

import numpy as np

from saywhy.arrays import Array
from saywhy.text.characters import IGNORED, MARK, PLANE, SPACE, key, keys_of, position
from saywhy.text.kernels import helper

_BLOCK_TAGS = "p div li ul ol tr td table hr blockquote quote list olist h1 h2 h3 h4 h5 h6"
_INLINE_TAGS = "a b i u s em strong span font img sup sub small strike spoiler url code pre"
_LONGEST_TAG = 500
_ENTITIES = name2codepoint | {"apos": ord("'")}
_TAGS = {"br": 0x0A} | dict.fromkeys(_BLOCK_TAGS.split(), 0x2029) | dict.fromkeys(_INLINE_TAGS.split(), 0x20)
_TAGS |= {name.upper(): code for name, code in _TAGS.items()}
_ENTITY_KEYS, _ENTITY_CODES = keys_of(_ENTITIES), np.array(list(_ENTITIES.values()))
_TAG_KEYS, _TAG_CODES = keys_of(_TAGS), np.array(list(_TAGS.values()))
_AMPERSAND, _HASH, _SEMICOLON, _SLASH, _EQUALS, _ANGLE, _BRACKET, _ZERO, _NINE, _A, _X, _Z = b"&#;/=<[09axz"
_LOWER = 0x20  # The bit that makes an ASCII letter lower case


@helper
def _name_end(data: Array, i: int, end: int) -> int:
    while i < end and (_A <= data[i] | _LOWER <= _Z or _ZERO <= data[i] <= _NINE):
        i += 1
    return i


@helper
def _entity(data: Array, i: int, end: int) -> tuple[int, int]:
    """The character that the ampersand at i starts, and where it ends."""
    numeric = i + 1 < end and data[i + 1] == _HASH
    first = i + 1 + numeric
    last = _name_end(data, first, end)
    code = 0
    if first < last < end and last - first <= 8 and data[last] == _SEMICOLON:
        if numeric:
            base = 16 if data[first] | _LOWER == _X else 10
            for j in range(first + (base == 16), last):
                digit = data[j] - _ZERO if data[j] <= _NINE else (data[j] | _LOWER) - _A + 10
                code = code * base + (digit if digit < base else 0x110000)
        else:
            found = position(_ENTITY_KEYS, key(data, first, last))
            code = _ENTITY_CODES[found] if found >= 0 else 0
    if 0 < code < 0x110000:
        return code, last + 1
    return _AMPERSAND, i + 1


@helper
def _tag(data: Array, i: int, end: int) -> tuple[int, int]:
    """The white space that the HTML or BBCode tag at i stands for, and where it ends."""
    opener = data[i] + 0
    first = i + 1 + (i + 1 < end and data[i + 1] == _SLASH)
    last = _name_end(data, first, end)
    found = position(_TAG_KEYS, key(data, first, last))
    bare, attributes = True, False
    for j in range(last, min(end, last + _LONGEST_TAG) if found >= 0 else last):
        if data[j] == opener:
            break
        if data[j] == opener + 2:  # Both closers stand two after their openers.
            if bare or attributes:  # "<I am alive>" is no tag.
                return _TAG_CODES[found], j + 1
            break
        bare &= data[j] == _SLASH or data[j] <= 0x20
        attributes |= data[j] == _EQUALS
    return opener, i + 1


@helper
def decode(
    data: Array,
    start: int,
    end: int,
    plain: Array,
    kind_of: Array,
    codes: Array,
    kinds: Array,
    offsets: Array,
) -> int:
    """Fill in a text's characters, with two spaces after them to look ahead into, and count them."""
    count, i = 0, start
    while i < end:
        code, after = data[np.uint64(i)] + 0, i + 1
        if code >= 0xC0:
            after += 1 + (code >= 0xE0) + (code >= 0xF0)
            code &= 0x7F >> (after - i)
            for j in range(i + 1, after):
                code = code << 6 | data[j] & 0x3F
        elif code == _AMPERSAND:
            code, after = _entity(data, i, end)
        elif code == _ANGLE or code == _BRACKET:  # noqa: SIM109
            code, after = _tag(data, i, end)
        at, kind = np.uint64(count), kind_of[np.uint64(code)] if code < PLANE else MARK
        codes[at] = plain[np.uint64(code)] if code < PLANE else code
        kinds[at], offsets[at] = kind, i - start
        count += kind != IGNORED
        i = after
    for j in range(count, count + 2):
        codes[j], kinds[j], offsets[j] = 0x20, SPACE, end - start
    return count
