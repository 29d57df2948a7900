"""From the network's outputs for each token to spans: targets, and the cues that judge them."""

from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.tagger.labels import CATEGORY, FLAG, LEVEL, Role
from saywhy.text.kernels import helper, kernel
from saywhy.text.sentences import LONGEST_SENTENCE

FLOOR = 0.15  # The least probability of a token in a span
EDGE = 0.5  # and its least share of the highest probability in its run
_UNLIKELY = np.log(2 / FLOOR)  # With NONE so far ahead, a token is under the floor.
_LEVEL, _CATEGORY, _FLAG, _END = LEVEL.start, CATEGORY.start, FLAG.start, FLAG.stop


class Spans(NamedTuple):
    """A row per span, in the order of the text."""

    sentence: Array
    first: Array
    last: Array
    role: Array
    category: Array
    chance: Array  # That it is a span of an opinion
    category_chance: Array
    levels: Array  # The logits of its LEVELS


def spans_of(logits: Array, bounds: Array, first_sentence: int) -> tuple[Spans, Array]:
    """The spans of some consecutive sentences, and the logits of those sentences' flags."""
    numbers, values = np.empty((len(logits), 5), np.int32), np.empty((len(logits), 9), np.float32)
    flags = np.empty((len(bounds) - 1, _END - _FLAG), np.float32)
    count = _find(logits, bounds, first_sentence, numbers, values, flags)
    columns = *numbers[:count].T.copy(), *values[:count, :2].T.copy(), values[:count, 2:].copy()
    return Spans._make(columns), flags


@kernel
def _find(
    logits: Array, bounds: Array, first_sentence: int, numbers: Array, values: Array, flags: Array
) -> int:
    kind, chance = np.zeros(LONGEST_SENTENCE + 1, np.uint8), np.zeros(LONGEST_SENTENCE + 1, np.float32)
    mean, count = np.zeros(logits.shape[1], np.float32), 0
    for s in range(len(flags)):
        base, length = bounds[s] - bounds[0], bounds[s + 1] - bounds[s]
        for flag in range(_END - _FLAG):
            flags[s, flag] = -np.inf
        for t in range(length):
            kind[t], chance[t] = _kind(logits, np.uint64(base + t))
            for flag in range(_END - _FLAG):
                flags[s, flag] = max(flags[s, flag], logits[np.uint64(base + t), _FLAG + flag])
        kind[length], t = Role.NONE.value, 0
        while t < length:
            end, peak = t + 1, chance[t]
            while kind[t] != Role.NONE.value and kind[end] == kind[t]:
                end, peak = end + 1, max(peak, chance[end])
            while t < end:
                first = t
                while t < end and kind[t] != Role.NONE.value and chance[t] >= EDGE * peak:
                    t += 1
                if t == first:
                    t += 1
                    continue
                role, category = _pool(logits, base, first, t, kind[first], chance, mean, values, count)
                numbers[count, 0], numbers[count, 3], numbers[count, 4] = first_sentence + s, role, category
                numbers[count, 1], numbers[count, 2] = bounds[s] + first, bounds[s] + t - 1
                count += 1
    return count


@helper
def _exp(x: float) -> np.float32:
    """Within 2% from -3 to 3, at a fraction of the library call's cost."""
    y = np.float32(1) + max(np.float32(x), np.float32(-64)) * np.float32(1 / 256)
    for _ in range(8):
        y *= y
    return y


@helper
def _kind(logits: Array, t: np.uint64) -> tuple[int, np.float32]:
    """NONE, TARGET or CUE (which here includes IMPLIED), and its probability."""
    none, top = logits[t, 0], max(logits[t, 1], logits[t, 2], logits[t, 3])
    if none - top > _UNLIKELY:
        return Role.NONE.value, np.float32(0)
    target, cue = _exp(logits[t, 1] - top), _exp(logits[t, 2] - top) + _exp(logits[t, 3] - top)
    chance = max(target, cue) / (_exp(none - top) + target + cue)
    return (
        Role.NONE.value if chance < FLOOR else Role.TARGET.value if target > cue else Role.CUE.value,
        chance,
    )


@helper
def _pool(
    logits: Array, base: int, first: int, end: int, kind: int,
    chance: Array, mean: Array, values: Array, row: int,
) -> tuple[int, int]:  # fmt: skip
    """Write a span's chances and mean level logits, and give its role and category."""
    for k in range(len(mean)):
        mean[k] = 0
    total = peak = np.float32(0)
    for t in range(first, end):
        total, peak = total + chance[t], max(peak, chance[t])
        weight, row_of_logits = chance[t], np.uint64(base + t)
        for k in range(len(mean)):
            mean[k] += weight * logits[row_of_logits, k]
    values[row, 0] = peak
    for k in range(_CATEGORY - _LEVEL):
        values[row, 2 + k] = mean[_LEVEL + k] / total
    best = _CATEGORY
    for k in range(_CATEGORY, _FLAG):
        best = k if mean[k] > mean[best] else best
    odds, highest, share = np.float32(0), mean[best], np.float32(1) / total
    for k in range(_CATEGORY, _FLAG):
        odds += _exp((mean[k] - highest) * share)
    values[row, 1] = 1 / odds
    implied = kind == Role.CUE.value and mean[Role.IMPLIED.value] > mean[Role.CUE.value]
    return Role.IMPLIED.value if implied else kind, best - _CATEGORY
