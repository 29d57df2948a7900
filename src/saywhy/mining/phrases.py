"""Find any of many phrases in tokens, at a cost that does not grow with their number."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array
from saywhy.text.tokens import Tokens, lookup

_UNKNOWN, _MARK = -1, -2
_MARKS = {*".,:;!?'\"`-/_()[]~™®©", "--", "..."}
_SPELLINGS = {"&": "and", "ii": "2", "iii": "3", "iv": "4"}


class Matches(NamedTuple):
    phrase: Array
    first: Array  # The first token, and the last.
    last: Array
    sentence: Array

    def outermost(self) -> "Matches":
        """In the order of the text, and without those that lie inside longer ones."""
        order = np.lexsort((-self.last, self.first))
        reach = np.maximum.accumulate(self.last[order])
        kept = order[np.diff(reach, prepend=-1) > 0]
        return Matches(*(column[kept] for column in self))


def spelling(word: str) -> str | None:
    """The form by which a word is matched; None for punctuation, which phrases pass over."""
    return None if word in _MARKS else _SPELLINGS.get(word, word)


@dataclass(frozen=True)
class Phrases:
    """A trie that all starts in a batch walk down at once. Node 0 is the root, and edge e leads to e + 1."""

    codes: dict[str, int]  # Of words, however they are spelled, and of marks.
    edges: Array  # Sorted: node × len(codes) + the next word's code.
    sieve: Array  # True at each edge modulo its length; it spares most words the search of `edges`.
    ending: Array  # The phrase that ends at each node, or -1.

    @classmethod
    def of(cls, phrases: list[tuple[str, ...]]) -> Self:
        """From distinct phrases, each of one or more spellings."""
        codes = {word: code for code, word in enumerate(sorted({w for phrase in phrases for w in phrase}))}
        codes |= {other: codes[word] for other, word in _SPELLINGS.items() if word in codes}
        codes |= dict.fromkeys(_MARKS, _MARK)
        beginnings = {phrase[: n + 1] for phrase in phrases for n in range(len(phrase))}
        # Numbering nodes level by level, in alphabetical order, leaves the edges sorted.
        nodes = {b: node for node, b in enumerate([(), *sorted(beginnings, key=lambda b: (len(b), b))])}
        edges = np.array([nodes[b[:-1]] * len(codes) + codes[b[-1]] for b in nodes if b], np.int64)
        sieve = np.zeros(32 * len(edges) + 1, bool)
        sieve[edges % len(sieve)] = True
        ending = np.full(len(nodes), -1, np.int32)
        ending[[nodes[phrase] for phrase in phrases]] = np.arange(len(phrases))
        return cls(codes, edges, sieve, ending)

    def find(self, tokens: Tokens) -> Matches:
        """Every occurrence within a sentence, overlapping ones too, in no particular order."""
        if not len(self.edges):
            return Matches(*np.empty((4, 0), np.int64))
        code = lookup(tokens.words, self.codes, _UNKNOWN)
        opening = self._step(np.zeros(len(code), np.int64), code)
        first = last = np.flatnonzero((opening > 0).take(tokens.word))
        node = opening[tokens.word[first]]
        found = [np.empty((3, 0), np.int64)]
        while len(node):
            ends = np.flatnonzero(self.ending[node] >= 0)
            found.append(np.stack([self.ending[node[ends]], first[ends], last[ends]]))
            last = last + 1
            following = code[tokens.word.take(last, mode="clip")]
            for _ in range(2):  # As in "Portal™: Prelude".
                marks = np.flatnonzero(following == _MARK)
                last[marks] += 1
                following[marks] = code[tokens.word.take(last[marks], mode="clip")]
            node = self._step(node, following)
            going = np.flatnonzero((node > 0) & (last < len(tokens.word)))
            node, first, last = node[going], first[going], last[going]
        phrase, first, last = np.hstack(found)
        sentence = np.searchsorted(tokens.sentence_bounds, first, "right") - 1
        whole = last < tokens.sentence_bounds[sentence + 1]
        return Matches(phrase[whole], first[whole], last[whole], sentence[whole])

    def _step(self, node: Array, code: Array) -> Array:
        """The node that each word leads to, or 0."""
        key = node * len(self.codes) + code
        likely = np.flatnonzero(self.sieve[key % len(self.sieve)] & (code >= 0))
        edge = np.searchsorted(self.edges, key[likely])
        reached = np.zeros_like(node)
        reached[likely] = (edge + 1) * (self.edges.take(edge, mode="clip") == key[likely])
        return reached
