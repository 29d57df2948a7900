"""The sorted words of an index, each with the number of sentences that have it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, Strings, gather
from saywhy.mapping import patched

SIGNPOSTS = 32  # One word in this many is held in memory,
COMMON = 20_000  # and so are at most this many of the commonest.
CACHED = 16_384
_NEWLINE = ord("\n")


class _Rows(dict[str, int]):
    """Some words' rows, and a function for all others."""

    def __init__(self, rows: Iterable[tuple[str, int]], find: Callable[[str], int]) -> None:
        super().__init__(rows)
        self._find = find

    def __missing__(self, word: str) -> int:
        return self._find(word)


@dataclass(frozen=True)
class WordList(Stored):
    lines: Array  # UTF-8, in lower case and without accents. An erased word is all NULs.
    uses: Array

    @classmethod
    def of(cls, words: Strings, uses: Array) -> Self:
        return cls(np.insert(words.data, words.bounds[1:], _NEWLINE), uses)

    @cached_property
    def row(self) -> Callable[[str], int]:
        """A word's row, or -1."""
        posts, rows, _ = self._signposts
        return _Rows(zip(posts, rows[1:], strict=False), lru_cache(CACHED)(self._find)).__getitem__

    def _find(self, word: str) -> int:
        first, words = self._around(word, word)
        return first + words.index(word) if word in words else -1

    def starting_with(self, prefix: str) -> list[str]:
        words = self._around(prefix, prefix + "\U0010ffff")[1]
        return [word for word in words if word.startswith(prefix) and word[0] != "\0"]

    def _around(self, first: str, last: str) -> tuple[int, list[str]]:
        """A row and the words from there on, among which are all from `first` to `last`."""
        posts, rows, offsets = self._signposts
        start, end = bisect_right(posts, first), bisect_right(posts, last) + 1
        return rows[start], _words(self.lines[offsets[start] : offsets[end]])

    @cached_property
    def _signposts(self) -> tuple[list[str], list[int], list[int]]:
        """Some of the words; and their rows and their offsets in `lines`, each between 0 and the end."""
        bounds = self._bounds()
        is_post = self.uses > np.sort(self.uses)[-COMMON:][:1]
        is_post[::SIGNPOSTS] = True
        [rows] = (is_post & (self.lines.take(bounds[:-1]) > 0)).nonzero()
        ends = np.concatenate([[0], rows, [len(self.uses)]])
        return _words(self.lines.take(gather(bounds, rows)[0])), ends.tolist(), bounds[ends].tolist()

    def _bounds(self) -> Array:
        return np.append(0, np.flatnonzero(self.lines == _NEWLINE) + 1)

    def without(self, rows: Array, counts: Array) -> tuple[Self, list[str]]:
        """A copy in which these words have so many fewer uses, and those of them that it thereby loses."""
        uses = self.uses[rows] - counts
        lost = rows[(uses == 0) & (counts > 0)]
        places = gather(self._bounds(), lost)[0] if len(lost) else lost
        lines = self.lines[places]
        rest = type(self)(patched(self.lines, places[lines != _NEWLINE], 0), patched(self.uses, rows, uses))
        return rest, _words(lines)


def _words(lines: Array) -> list[str]:
    return lines.tobytes().decode().split("\n")[:-1]
