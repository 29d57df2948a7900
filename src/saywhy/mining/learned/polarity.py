"""How positive each clause is: seed words, plus weights learned from the stars and from neighbouring clauses."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, bounds_of, gather
from saywhy.mining.learned.clauses import Clauses
from saywhy.mining.learned.slots import HEDGE, SLOTS, keys_of, slot
from saywhy.mining.lexicon import Lexicon, own_lexicon
from saywhy.mining.miner import Batch
from saywhy.mining.wording import split_list
from saywhy.text.tokens import Tokens

PRIOR = Path(__file__).with_name("prior.npz")
SEED = 1.2  # The weight of a plain opinion word, in log-odds
HEDGED = -0.7
# A clause's label is a vote of its review's stars and its neighbours, in log-odds.
MIDDLE_STARS, PER_STAR = 3.2, 0.55
BY_LINK = np.array([1.2, 3, 2, -3], np.float32)
CLEAR = 0.2  # A less decided vote teaches nothing.
RATE, INERTIA = 0.06, 10.0
NEGLIGIBLE = 0.02
_FEATURES_PER_TOKEN = 5


@dataclass(frozen=True)
class Weights(Stored):
    slots: Array  # int32, sorted
    values: Array  # float16

    @classmethod
    def of(cls, table: Array, least: float = NEGLIGIBLE) -> Self:
        slots = np.flatnonzero(np.abs(table) >= least)
        return cls(slots.astype(np.int32), table[slots].astype(np.float16))

    def table(self) -> Array:
        table = np.zeros(SLOTS, np.float32)
        table[self.slots] = self.values
        return table


@dataclass(frozen=True)
class Polarity(Stored):
    seeds: Weights
    learned: Weights

    @classmethod
    def untaught(cls, lexicon: Lexicon | None = None) -> Self:
        """Our seeds and the shipped prior. Where the user's lexicon has a word, its sign holds."""
        seeds, learned = own_seeds().table(), prior().table()
        if lexicon:
            signs = {word.replace("-", " "): sign for word, sign in lexicon.signs().items()}
            slots, sign = _slots_of(list(signs)), np.array(list(signs.values()))
            seeds[slots] = sign * np.maximum(sign * seeds[slots], SEED)
            learned[slots] *= sign * learned[slots] > 0
        return cls(Weights.of(seeds), Weights.of(learned))

    def weigh(self, tokens: Tokens, clauses: Clauses) -> tuple[Array, Array]:
        """Each clause's log-odds of being praise, and the size of the weightiest thing in it."""
        return _weigh(self._table, _view(tokens, clauses))

    def taught(self, batch: Batch, clauses: Clauses, rate: float = RATE, passes: int = 1) -> Self:
        """After learning from these reviews, with or without their stars."""
        from saywhy.mining.learned.features import descend

        view, review = _view(batch.tokens, clauses), batch.sentence_review[clauses.sentence]
        # Only seeds vote: learned weights that voted would feed on their own mistakes.
        target = targets(_weigh(self.seeds.table(), view)[0], clauses.link, review, batch.rating)
        taught = np.flatnonzero(target)
        bounds = bounds_of(np.bincount(review[taught], minlength=len(batch.rating)))
        state, rng = np.zeros((SLOTS, 4), np.float32), np.random.default_rng(0)
        state[self.learned.slots, 0] = self.learned.values
        for _ in range(passes):
            order = taught[gather(bounds, rng.permutation(len(batch.rating)))[0]]
            descend(*view, order, review, target, rate, INERTIA, state)
        return type(self)(self.seeds, Weights.of(state[:, 0]))

    @cached_property
    def _table(self) -> Array:
        table = self.learned.table()
        table[self.seeds.slots] += self.seeds.values
        return table


def targets(seeded: Array, link: Array, review: Array, rating: Array) -> Array:
    """Each clause's label times its weight. Praise and complaints weigh the same in all.

    Stars alone would teach that "good location" is bad, since that is what two-star reviews concede. But
    clauses joined by "and" tend to agree, and those joined by "but" to differ, whatever the stars.
    """
    vote = PER_STAR * np.nan_to_num(rating - MIDDLE_STARS)[review]
    leaning, pull = np.tanh(seeded / SEED), BY_LINK[link[1:]] * (review[1:] == review[:-1])
    vote[1:] += pull * leaning[:-1]
    vote[:-1] += pull * leaning[1:]
    target = np.tanh(vote / 2).astype(np.float32)
    target[np.abs(target) < CLEAR] = 0
    praise, complaints = target.clip(min=0).sum(), -target.clip(max=0).sum()
    balance = np.sqrt((praise + 1) / (complaints + 1))
    return target * np.where(target < 0, balance, 1 / balance).astype(np.float32)


@cache
def prior() -> Weights:
    """What scripts/learn_prior.py learned."""
    with np.load(PRIOR) as arrays:
        return Weights(
            np.cumsum(arrays["gaps"], dtype=np.int32), (arrays["steps"] * NEGLIGIBLE).astype(np.float16)
        )


def save_prior(weights: Weights, path: Path = PRIOR) -> None:
    steps = np.round(weights.values / NEGLIGIBLE).clip(-127, 127).astype(np.int8)
    np.savez_compressed(path, gaps=np.diff(weights.slots, prepend=0).astype(np.uint32), steps=steps)


@cache
def own_seeds() -> Weights:
    strengths = defaultdict[str, float](float, own_lexicon().signs())
    for group in tomllib.loads(Path(__file__).with_name("seeds.toml").read_text("utf-8"))["group"]:
        for phrase in split_list(group["words"]):
            strengths[phrase] += group["adds"]
    table = np.zeros(SLOTS, np.float32)
    table[_slots_of(list(strengths))] = list(strengths.values())
    table[HEDGE] = HEDGED
    return Weights.of(SEED * table)


def _slots_of(phrases: list[str]) -> Array:
    """Each phrase goes by its last two words. The empty word's key is 0."""
    words = [["", "", *phrase.split()] for phrase in phrases]
    return slot(keys_of([w[-1] for w in words]), keys_of([w[-2] for w in words]))


def _view(tokens: Tokens, clauses: Clauses) -> tuple[Array, ...]:
    """What the kernels see of the clauses, and room for the features of one."""
    room = _FEATURES_PER_TOKEN * int(np.diff(clauses.bounds).max(initial=0))
    columns = keys_of(tokens.words), tokens.word, tokens.tag, clauses.role, clauses.mood, clauses.bounds
    return *columns, np.empty(room, np.uint32), np.empty(room, np.float32)


def _weigh(table: Array, view: tuple[Array, ...]) -> tuple[Array, Array]:
    from saywhy.mining.learned.features import weigh

    total, peak = np.empty((2, len(view[5]) - 1), np.float32)
    weigh(*view, table, total, peak)
    return total, peak
