"""How positive each clause is: seed words, plus weights that were learned."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, Stored
from saywhy.mining.learned.clauses import Clauses
from saywhy.mining.learned.slots import WANTING, Weights, keys_of, slots_of
from saywhy.mining.lexicon import Lexicon, own_lexicon
from saywhy.mining.wording import split_list
from saywhy.text.forms import Forms
from saywhy.text.tokens import Tokens

PRIOR = Path(__file__).with_name("prior.npz")
WANT = -0.9  # Wishes and hedges are seldom praise, whatever their words.
_FEATURES_PER_TOKEN = 5


class Weighed(NamedTuple):
    """A row per clause."""

    total: Array  # The log-odds that it is praise
    peak: Array  # The weightiest part of those
    cue: Array  # That part's first and last token


@dataclass(frozen=True)
class Polarity(Stored):
    seeds: dict[str, float]  # Log-odds of words and of pairs of words; a plain opinion word has 1 or -1.
    learned: Weights

    @classmethod
    def untaught(cls, lexicon: Lexicon | None = None) -> Self:
        """Our seeds and the shipped prior, except where the user's lexicon says otherwise."""
        seeds = own_seeds()
        signs = {word.replace("-", " "): sign for word, sign in (lexicon.signs() if lexicon else {}).items()}
        learned, slots = prior().table(), slots_of(signs)
        learned[slots] *= learned[slots] * list(signs.values()) > 0
        theirs = {word: sign * max(1, sign * seeds.get(word, 0)) for word, sign in signs.items()}
        return cls(seeds | theirs, Weights.of(learned))

    def weigh(self, tokens: Tokens, clauses: Clauses) -> Weighed:
        from saywhy.mining.learned.features import weigh

        total, peak = np.empty((2, len(clauses.link)), np.float32)
        cue = np.empty((len(total), 2), np.int32)
        weigh(*view(tokens, clauses), self.strengths(tokens.words), self._table, total, peak, cue)
        return Weighed(total, peak, cue)

    def strengths(self, words: Forms) -> Array:
        return words.lookup(self.seeds, np.float32)

    @cached_property
    def _table(self) -> Array:
        # Single seed words stay out of the table, where another word might share a slot with one.
        table, pairs = (
            self.learned.table(),
            {pair: value for pair, value in self.seeds.items() if " " in pair},
        )
        table[slots_of(pairs)] += list(pairs.values())
        table[WANTING] += WANT
        return Weights.of(table).table_of_steps()


def view(tokens: Tokens, clauses: Clauses) -> tuple[Array, Array, Array, Array, Array, Array, Array, Array]:
    """What the kernels see of the clauses, and room for the features of one."""
    room = _FEATURES_PER_TOKEN * int(np.diff(clauses.bounds).max(initial=0))
    columns = keys_of(tokens.words), tokens.word, tokens.tag, clauses.role, clauses.mood, clauses.bounds
    return *columns, np.empty((2, room), np.int32), np.empty(room, np.float32)


@cache
def own_seeds() -> dict[str, float]:
    strengths = defaultdict[str, float](float, own_lexicon().signs())
    for group in tomllib.loads(Path(__file__).with_name("seeds.toml").read_text("utf-8"))["group"]:
        for phrase in split_list(group["words"]):
            strengths[phrase] += group["adds"]
    return dict(strengths)


@cache
def prior() -> Weights:
    """What scripts/learn_prior.py learned."""
    with np.load(PRIOR) as arrays:
        return Weights(np.cumsum(arrays["gaps"], dtype=np.int32), arrays["steps"])


def save_prior(weights: Weights, path: Path = PRIOR) -> None:
    np.savez_compressed(path, gaps=np.diff(weights.slots, prepend=0).astype(np.uint32), steps=weights.steps)
