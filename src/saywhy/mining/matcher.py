"""Find listed words and phrases among tokens."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array, bounds_of
from saywhy.mining.wording import forms, words_of
from saywhy.text.tokens import Tokens

VETO = -1


class Matches(NamedTuple):
    first: Array  # int32 tokens, in the order of the text
    last: Array
    label: Array

    def take(self, kept: Array) -> "Matches":
        return Matches(self.first[kept], self.last[kept], self.label[kept])


class Matcher:
    """A trie of labelled phrases. Plurals and hyphens make no difference.

    A phrase inside a longer one is not reported, nor is one that overlaps a phrase labelled VETO.
    Of two labels for one phrase, the later holds.
    """

    def __init__(
        self,
        labelled: Iterable[tuple[str, int]],
        cut: Callable[[str], tuple[str, ...]] = words_of,
        spell: Callable[[str], list[str]] = forms,
    ) -> None:
        """`cut` gives a phrase's words, and `spell` the tokens that count as a word."""
        from saywhy.mining.trie import HYPHEN, UNLISTED  # Here, since loading a model must not import Numba.

        phrases = {words: label for phrase, label in labelled if (words := cut(phrase))}
        numbers = {"": 0, "-": HYPHEN}
        for words in phrases:
            for word in words:
                numbers.setdefault(word, len(numbers))
        # The first nodes are the words themselves, so a phrase's first step needs no search.
        edges: dict[tuple[int, int], int] = {}
        ends = {}
        for words, label in phrases.items():
            node = numbers[words[0]]
            for word in words[1:]:
                node = edges.setdefault((node, numbers[word]), len(numbers) + len(edges))
            ends[node] = label
        labels = np.full(len(numbers) + len(edges), UNLISTED, np.int32)
        labels[list(ends)] = list(ends.values())
        parent, step, child = (
            np.array(sorted((*edge, child) for edge, child in edges.items()), np.int32).reshape(-1, 3).T
        )
        self._numbers = {form: number for word, number in numbers.items() if word for form in spell(word)}
        self._trie = labels, bounds_of(np.bincount(parent, minlength=len(labels))), step.copy(), child.copy()

    def find(self, tokens: Tokens) -> Matches:
        from saywhy.mining.trie import walk

        found = np.empty((3, len(tokens.word)), np.int32)
        count = walk(
            tokens.words.lookup(self._numbers, np.uint32),
            tokens.word.view(np.uint32),
            tokens.sentence_bounds,
            *self._trie,
            found,
        )
        matches = Matches(*found[:, :count])
        veto = matches.label == VETO
        overlaps = matches.first[1:] <= matches.last[:-1]
        kept = ~veto
        kept[1:] &= ~(overlaps & veto[:-1])
        kept[:-1] &= ~(overlaps & veto[1:])
        return matches.take(kept)
