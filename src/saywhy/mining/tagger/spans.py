"""From the network's outputs for each token to spans: targets, and the cues that judge them."""

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.tagger.labels import CATEGORY, LEVEL, Role
from saywhy.mining.tagger.layers import LANES
from saywhy.text.kernels import helper

FLOOR = 0.15  # The least probability of a token in a span
EDGE = 0.5  # and its least share of the highest probability in its run
PLAIN = 2  # The level of a plain opinion, whose strength is 1
ROLES = len(Role)
_LEVEL, _NEUTRAL, _CATEGORY, _END = (
    LEVEL.start,
    (LEVEL.start + LEVEL.stop) // 2,
    CATEGORY.start,
    CATEGORY.stop,
)

# `Tagged` explains the fields that it shares.
SPAN = np.dtype(
    [(name, np.int32) for name in ("first", "last", "role", "category", "partner")]
    + [(name, np.float32) for name in ("chance", "category_chance", "praise", "complaint", "strength")]
)


@helper
def classify(logits: Array, count: int, roles: Array, kind: Array, chance: Array) -> None:
    """Write each token's kind, which is NONE, TARGET or CUE (with IMPLIED), and its probability.

    `roles` is room for the roles' logits, transposed, so that many tokens are done at once.
    """
    for t in range(count):
        for role in range(ROLES):
            roles[role, t] = logits[t, role]
    for t in range(count + -count % LANES):
        top = max(roles[1, t], roles[2, t], roles[3, t])
        target, cue = _exp(roles[1, t] - top), _exp(roles[2, t] - top) + _exp(roles[3, t] - top)
        chance[t] = own = max(target, cue) / (_exp(roles[0, t] - top) + target + cue)
        kind[t] = Role.NONE.value if own < FLOOR else Role.TARGET.value if target > cue else Role.CUE.value


@helper
def find_spans(
    logits: Array, start: int, end: int, kind: Array, chance: Array, mean: Array, spans: Array
) -> int:
    """Write the spans of the sentence in these classified rows, and count them. `mean` is room for a row."""
    t, count = start, 0
    while t < end:
        if kind[t] == Role.NONE.value:
            t += 1
            continue
        stop, peak = t + 1, chance[t]
        while stop < end and kind[stop] == kind[t]:
            stop, peak = stop + 1, max(peak, chance[stop])
        while t < stop:
            first = t
            while t < stop and chance[t] >= EDGE * peak:
                t += 1
            if t == first:
                t += 1
                continue
            _pool(logits, first, t, kind[first], chance, mean, spans[count])
            count += 1
    return count


@helper
def _exp(x: np.float32) -> np.float32:
    """Within 0.1% for x from -6 to 0. Unlike the library's, it can be done for many numbers at once."""
    y = max(np.float32(x), np.float32(-32)) * np.float32(1 / 256)
    y = np.float32(1) + y * (np.float32(1) + y * np.float32(0.5))
    for _ in range(8):
        y *= y
    return y


@helper
def _pool(logits: Array, first: int, end: int, kind: int, chance: Array, mean: Array, span: np.void) -> None:
    """Fill in a span from the mean of its tokens' logits, each weighted by its chance."""
    for k in range(len(mean)):
        mean[k] = 0
    total = peak = np.float32(0)
    for t in range(first, end):
        weight = chance[np.uint64(t)]
        total, peak = total + weight, max(peak, weight)
        for k in range(len(mean)):
            mean[k] += weight * logits[np.uint64(t), k]
    implied = kind == Role.CUE.value and mean[Role.IMPLIED.value] > mean[Role.CUE.value]
    span["first"], span["last"], span["chance"] = first, end - 1, peak
    span["role"] = Role.IMPLIED.value if implied else kind

    level, best, highest = mean[_LEVEL], _CATEGORY, mean[_CATEGORY]
    for k in range(_LEVEL, _CATEGORY):
        level = max(level, mean[k])
    for k in range(_CATEGORY, _END):
        best, highest = k if mean[k] > highest else best, max(highest, mean[k])
    share = np.float32(1) / total
    for k in range(LANES):  # Both softmaxes at once. The other columns go unused.
        mean[k] = _exp(min(mean[k] - (level if k < _CATEGORY else highest), np.float32(0)) * share)
    odds = praise = complaint = up = down = np.float32(0)
    for k in range(_CATEGORY, _END):
        odds += mean[k]
    for k in range(1, _CATEGORY - _NEUTRAL):
        praise, up = praise + mean[_NEUTRAL + k], up + np.float32(k) * mean[_NEUTRAL + k]
        complaint, down = complaint + mean[_NEUTRAL - k], down + np.float32(k) * mean[_NEUTRAL - k]
    total = complaint + mean[_NEUTRAL] + praise
    span["category"], span["category_chance"] = best - _CATEGORY, np.float32(1) / odds
    span["praise"], span["complaint"] = praise / total, complaint / total
    span["strength"] = (up if praise > complaint else down) / (max(praise, complaint) * np.float32(PLAIN))
