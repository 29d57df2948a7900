"""The hashed features of a clause, and the kernels that weigh them and learn their weights."""

import numpy as np
from numba import njit

from saywhy.arrays import Array
from saywhy.mining.learned.clauses import Mood, Role
from saywhy.mining.learned.slots import CLITIC, PASSED, START, STEP, WANTING, slot
from saywhy.mining.miner import SEVERAL
from saywhy.text.kernels import helper
from saywhy.text.tokens import Tag

MEANING = np.array(
    [1, -0.6, -0.6, 0.3, 0, 0, 2.5], np.float32
)  # By Mood: what is left of a word's plain meaning
STRESS = 1.4
HEDGE_REACH = 3
SLOT, TOKEN = (
    0,
    1,
)  # The rows of `features`. TOKEN is t for token t on its own, and ~t for the rest of its features.
_slot = helper(slot)


@helper
def _add(
    features: Array, values: Array, n: int, slot: int | np.uint64, token: int, value: float | np.float32
) -> int:
    features[SLOT, n], features[TOKEN, n], values[n] = slot, token, value
    return n + 1


@helper
def _describe(
    keys: Array, word: Array, tag: Array, role: Array, mood: Array, first: int, end: int,
    features: Array, values: Array,
) -> int:  # fmt: skip
    """Write the features of a clause's tokens, and count them."""
    n, hedged, subject, previous = 0, first, np.uint64(PASSED), np.uint64(START)
    stress = meaning = np.float32(1)
    wanted = -1
    for t in range(first, end):
        key, m = keys[word[t]], mood[t]
        if m == Mood.ASIDE.value or key == PASSED:
            continue
        # A word and its denial share a weight. What is peculiar to the denial has one of its own.
        n = _add(features, values, n, _slot(key, np.uint64(0)), t, MEANING[m] * stress)
        n = _add(features, values, n, _slot(key, previous), ~t, meaning)
        if m != Mood.STATED.value:
            n = _add(features, values, n, _slot(key, np.uint64(m)), ~t, 1)
        if tag[t] == Tag.ADJECTIVE.value:
            if subject != PASSED and (t + 1 == end or tag[t + 1] != Tag.NOUN.value):
                n = _add(features, values, n, _slot(subject, key), ~t, MEANING[m])  # As if "thin walls"
            if m == Mood.EXCESSIVE.value or m == Mood.WISHED.value or (t < hedged and m == Mood.STATED.value):
                wanted = t
        elif m == Mood.WISHED.value and wanted < 0:
            wanted = t
        subject = key if tag[t] == Tag.NOUN.value else subject
        hedged = t + 1 + HEDGE_REACH if role[t] == Role.SLIGHTLY.value else hedged
        stress = np.float32(STRESS if Role.VERY.value <= role[t] <= Role.SO.value else 1)
        previous, meaning = key, MEANING[m]
    return _add(features, values, n, np.uint64(WANTING), ~wanted, 1) if wanted >= 0 else n


@njit(cache=True, nogil=True)
def weigh(
    keys: Array, word: Array, tag: Array, role: Array, mood: Array, bounds: Array,
    features: Array, values: Array,
    seeds: Array, steps: Array, total: Array, peak: Array, cue: Array,
) -> None:  # fmt: skip
    """Write the sum of each clause's weighted features, the weightiest, and its first and last token."""
    for c in range(len(total)):
        summed = weightiest = np.float32(0)
        at = np.int32(bounds[c])
        for f in range(_describe(keys, word, tag, role, mood, bounds[c], bounds[c + 1], features, values)):
            t = features[TOKEN, f]
            seed = seeds[word[max(t, ~t)]] * np.float32(t >= 0)
            part = (steps[features[SLOT, f]] * np.float32(STEP) + seed) * values[f]
            summed += part
            weightiest, at = (part, t) if abs(part) > abs(weightiest) else (weightiest, at)
        total[c], peak[c] = summed, weightiest
        last = max(at, ~at)
        first = max(last - (at < 0), bounds[c])
        # Back to the "not" or the "too", and to the start of "wasn't" or "top-notch".
        while first > bounds[c] and (
            mood[first] != Mood.STATED.value or keys[word[first]] == PASSED or keys[word[first]] == CLITIC
        ):
            first -= 1
        cue[c, 0], cue[c, 1] = first, last


@njit(cache=True, nogil=True)
def descend(
    keys: Array, word: Array, tag: Array, role: Array, mood: Array, bounds: Array,
    features: Array, values: Array,
    order: Array, review: Array, target: Array, rate: float, inertia: float, state: Array,
) -> None:  # fmt: skip
    """A pass of AdaGrad on logistic loss. A target's sign is the label, and its size the weight.

    A row of `state` is a slot's weight, its squared gradients, its count of reviews and the last of them.
    """
    for c in order:
        count, total = _describe(keys, word, tag, role, mood, bounds[c], bounds[c + 1], features, values), 0.0
        for f in range(count):
            total += state[features[SLOT, f], 0] * values[f]
        error = target[c] - abs(target[c]) * np.tanh(total / 2)
        for f in range(count):
            s, gradient = features[SLOT, f], error * values[f]
            state[s, 2] += state[s, 3] != review[c] + 1
            state[s, 3] = review[c] + 1
            if state[s, 2] >= SEVERAL:
                state[s, 1] += gradient * gradient
                state[s, 0] += rate * gradient / np.sqrt(inertia + state[s, 1])
