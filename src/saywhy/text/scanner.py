"""Cut texts into tokens, and number their distinct forms."""

from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array, Strings
from saywhy.text.characters import (
    CAPITAL,
    DIGIT,
    EMPTY_KEY,
    MARK,
    NEWLINE,
    PARAGRAPH,
    SPACE,
    character_tables,
    extended,
    key,
)
from saywhy.text.forms import Forms
from saywhy.text.kernels import helper, kernel, scratch
from saywhy.text.markup import decode
from saywhy.text.word_ends import clitic_end, is_not, word_end

_DOT, _COLON, _SEMICOLON, _HYPHEN, _OPEN, _CLOSE = b".:;-()"
_END_OF_WORD = ord("\n")
_BYTES_PER_TOKEN = 3  # Prose has more. Text that has fewer is scanned again, with more room.
# One character stands for all spellings of each of these forms until the scan is over.
_STAND_INS = {"\x01": "n't", "…": "...", "—": "--"}
_NOT, _ELLIPSIS, _DASH = map(ord, _STAND_INS)


class Scan(NamedTuple):
    words: Forms
    word: Array
    capital: Array
    start: Array
    end: Array
    gap: Array  # uint8 per token: the widest kind of space before it, or 0; two NEWLINEs are a PARAGRAPH
    bounds: Array  # Text t is tokens bounds[t] to bounds[t + 1].


def scan(texts: Strings) -> Scan:
    most = len(texts.data)
    longest = int(np.diff(texts.bounds).max(initial=0)) + 2
    characters = np.empty(longest, np.int32), np.empty(longest, np.uint8), np.empty(longest, np.int32)
    spellings = scratch(2 * most, np.int32)
    bounds = np.zeros(len(texts) + 1, np.int64)
    for room in most // _BYTES_PER_TOKEN + longest, most:
        buckets = np.full(256 << (most >> 15).bit_length(), -1, np.int32)
        table = buckets, scratch(most, np.int32), scratch(most, np.uint64), spellings
        columns = [np.empty(room, dtype) for dtype in (np.int32, np.bool_, np.int32, np.int32, np.uint8)]
        spelled = _scan(texts.data, texts.bounds, *character_tables(), *characters, *table, *columns, bounds)
        if spelled >= 0:
            break
    words = str(spellings[:spelled].data, "utf-32")
    for stand_in, form in _STAND_INS.items():
        words = words.replace(stand_in, form)
    word, capital, start, end, gap = (column[: bounds[-1]] for column in columns)
    return Scan(Forms(words.split("\n")[:-1]), word, capital, start, end, gap, bounds)


@helper
def _mark_end(codes: Array, kinds: Array, start: int) -> tuple[int, int]:
    """Where a mark ends, and where its form does: "!!!" is one token, with the form "!"."""
    mark, end = codes[start], start + 1
    after_word = start > 0 and kinds[start - 1] >= DIGIT
    clitic = clitic_end(codes, kinds, start)
    if clitic >= 0:
        return clitic, clitic
    if mark == _COLON or mark == _SEMICOLON:  # noqa: SIM109
        mouth = end + (codes[end] == _HYPHEN)
        if (codes[mouth] == _OPEN or codes[mouth] == _CLOSE) and kinds[mouth + 1] < DIGIT:
            codes[end] = codes[mouth]
            return mouth + 1, end + 1
    while codes[end] == mark:
        end += 1
    if mark == _DOT and end - start > 1:
        codes[start] = _ELLIPSIS
    elif mark == _HYPHEN and not (after_word and kinds[start + 1] >= DIGIT):
        codes[start] = _DASH
    return end, start + 1


@kernel
def _scan(
    data: Array, data_bounds: Array, plain: Array, kind_of: Array,
    codes: Array, kinds: Array, offsets: Array,
    buckets: Array, chains: Array, keys: Array, spellings: Array,
    word: Array, capital: Array, start: Array, end: Array, gap: Array, bounds: Array,
) -> int:  # fmt: skip
    """Gives the length of the spellings, or -1 if the tokens might not fit."""
    token = n_words = spelled = 0
    for text in range(len(bounds) - 1):
        length = decode(data, data_bounds[text], data_bounds[text + 1], plain, kind_of, codes, kinds, offsets)
        if token + length > len(word):
            return -1
        i, space = 0, PARAGRAPH
        while i < length:
            kind = kinds[np.uint64(i)]
            if kind < MARK:
                space = PARAGRAPH if kind == space == NEWLINE else max(space, kind)
                i += 1
                continue
            name, letters = EMPTY_KEY, i
            while kinds[np.uint64(letters)] >= DIGIT:  # Most words are just these, and are hashed in passing.
                name, letters = extended(name, codes[np.uint64(letters)]), letters + 1
            if kind == MARK:
                after, form_end = _mark_end(codes, kinds, i)
            else:
                after = form_end = word_end(codes, kinds, i, letters)
                if is_not(codes, i, after):
                    codes[i], form_end, letters = _NOT, i + 1, i
            if form_end != letters:
                name = key(codes, i, form_end)
            bucket = (name ^ name >> np.uint64(32)) & np.uint64(len(buckets) - 1)
            found = buckets[bucket]
            while found >= 0 and keys[np.uint64(found)] != name:
                found = chains[found]
            if found < 0:
                found, n_words = n_words, n_words + 1
                keys[found], chains[found], buckets[bucket] = name, buckets[bucket], found
                for j in range(i, form_end):
                    spellings[spelled + j - i] = codes[j]
                spelled += form_end - i + 1
                spellings[spelled - 1] = _END_OF_WORD

            at = np.uint64(token)
            word[at], capital[at], gap[at] = found, kind == CAPITAL, space
            start[at], end[at] = offsets[np.uint64(i)], offsets[np.uint64(after)]
            space = int(kinds[np.uint64(after)] == SPACE)  # Stepped over here, with no branch
            token, i = token + 1, after + space
        bounds[text + 1] = token
    return spelled
