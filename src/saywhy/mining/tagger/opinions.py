"""The opinions of a batch of tokens: each target with its cue, and each cue that has no target."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from saywhy.arrays import Array
from saywhy.mining.tagger.labels import FLAG, Role
from saywhy.mining.tagger.layers import LANES
from saywhy.mining.tagger.network import (
    BLOCK,
    BLOCK_ROOM,
    Network,
    Packed,
    default_network,
    forward,
    shapes_of,
    workspace,
)
from saywhy.mining.tagger.spans import ROLES, SPAN, classify, find_spans
from saywhy.text.forms import WordRows
from saywhy.text.kernels import helper, kernel
from saywhy.text.language import readable
from saywhy.text.tokens import Tokens
from saywhy.text.vectors import known_words

_CHUNK = 1 << 18  # Tokens that are read in one call
OTHER_SIDE, OTHER_CATEGORY = 8, 5  # How many tokens further away these make a partner seem
_FLAG, _FLAGS = FLAG.start, FLAG.stop - FLAG.start


class Tagged(NamedTuple):
    # A row per opinion, in the order of the text:
    sentence: Array
    first: Array  # The target's tokens, or the cue's where it is implied
    last: Array
    cue: Array  # Pairs: the first and last token of the judging words, or else of the target
    named: Array  # Whether it has a target
    category: Array
    category_chance: Array
    chance: Array  # That there is an opinion here
    praise: Array  # The probability of praise, given that there is one
    complaint: Array
    strength: Array  # On the likelier side: from 0.5 for a mild one to 1.5 for an emphatic one
    flags: Array  # sentences × Flag: probabilities

    def take(self, kept: Array) -> "Tagged":
        rows = np.flatnonzero(kept)
        return Tagged._make([*(column.take(rows, axis=0) for column in self[:-1]), self.flags])


OPINION = np.dtype(
    [(name, np.int32) for name in ("sentence", "first", "last")]
    + [("cue", np.int32, 2), ("named", np.bool_), ("category", np.uint8)]
    + [(name, np.float32) for name in ("category_chance", "chance", "praise", "complaint", "strength")],
    align=True,
)


def tag(
    tokens: Tokens, rows: Array | None = None, network: Network | None = None, each: Callable = map
) -> Tagged:
    """Sentences in a language that cannot be read give no opinions, and their flags mean nothing.

    `rows` gives each token's row among the known words, where that is not its own. `each` maps a function
    over chunks of the sentences, in order.
    """
    shapes, bounds, wanted = shapes_of(tokens), tokens.sentence_bounds, readable(tokens.language)
    rows = rows_of(tokens) if rows is None else rows
    cuts = [0, *(np.flatnonzero(np.diff(bounds[:-1] // _CHUNK)) + 1).tolist(), len(bounds) - 1]

    def read(cut: tuple[int, int]) -> list[Array]:
        found = np.empty(bounds[cut[1]] - bounds[cut[0]], OPINION)
        flags = np.zeros((cut[1] - cut[0], _FLAGS), np.float32)
        packed = (network or default_network()).packed
        count = _read(packed, rows, shapes, bounds, wanted, cut[0], workspace(), span_room(), found, flags)
        return [*(found[name][:count].copy() for name in Tagged._fields[:-1]), expit(flags)]

    return Tagged(*map(np.concatenate, zip(*each(read, list(pairwise(cuts))), strict=True)))


def rows_of(tokens: Tokens) -> Array:
    return _known().of(tokens.words).take(tokens.word)


@cache
def _known() -> WordRows:
    return WordRows(known_words())


def span_room() -> tuple[Array, ...]:
    """What `find_spans` works in and writes to."""
    kind, chance, spans = (np.zeros(BLOCK_ROOM, dtype) for dtype in (np.int32, np.float32, SPAN))
    return np.zeros((ROLES, BLOCK_ROOM), np.float32), kind, chance, np.zeros(LANES, np.float32), spans


@kernel
def _read(
    network: Packed, word: Array, shape: Array, bounds: Array, wanted: Array, base: int,
    values: tuple[Array, ...], room: tuple[Array, ...], found: Array, flags: Array,
) -> int:  # fmt: skip
    """Read the sentences from `base` on that have a row of flags. A block's logits never leave the cache."""
    count, first, stop = 0, base, base + len(flags)
    while first < stop:
        last = first + 1
        if wanted[first]:
            while last < stop and wanted[last] and bounds[last] - bounds[first] < BLOCK:
                last += 1
            forward(network, word, shape, bounds[first : last + 1], values)
            count = write_opinions(values[0], bounds, first, last, room, found, count, flags[first - base :])
        first = last
    return count


@helper
def write_opinions(
    logits: Array, bounds: Array, first: int, last: int, room: tuple[Array, ...],
    found: Array, count: int, flags: Array,
) -> int:  # fmt: skip
    """Write a block's opinions after the `count` so far, and its flags' logits. Gives the new count."""
    roles, kind, chance, mean, all_spans = room
    base = bounds[first]
    classify(logits, bounds[last] - base, roles, kind, chance)
    for s in range(first, last):
        start, end = bounds[s] - base, bounds[s + 1] - base
        for flag in range(_FLAGS):
            highest = np.float32(-np.inf)
            for t in range(start, end):
                highest = max(highest, logits[np.uint64(t), _FLAG + flag])
            flags[s - first, flag] = highest
        spans = all_spans[: find_spans(logits, start, end, kind, chance, mean, all_spans)]
        _pair(spans)
        for a in range(len(spans)):
            anchor = spans[a]
            if anchor["role"] != Role.TARGET.value and anchor["partner"] >= 0:
                continue
            for c in range(len(spans)):
                cue = spans[c]
                is_own = c == (a if anchor["partner"] < 0 else anchor["partner"])
                # Another cue is an opinion too if it says what its target does not: "*clean* but *small*".
                if is_own or (cue["partner"] == a and _disagreement(cue, anchor)):
                    _write(anchor, cue, anchor if is_own else cue, s, base, found[count])
                    count += 1
    return count


@helper
def _disagreement(one: np.void, other: np.void) -> int:
    sides = (one["praise"] > one["complaint"]) != (other["praise"] > other["complaint"])
    return OTHER_SIDE * sides + OTHER_CATEGORY * (one["category"] != other["category"])


@helper
def _pair(spans: Array) -> None:
    """Give each target its nearest cue and each cue its nearest target, preferring one that agrees."""
    for one in spans:
        least, partner = 1 << 30, -1
        for place in range(len(spans)):
            other = spans[place]
            cost = max(one["first"] - other["last"], other["first"] - one["last"]) + _disagreement(one, other)
            # No other two roles have this sum.
            better = (one["role"] + other["role"] == Role.TARGET.value + Role.CUE.value) & (cost < least)
            least, partner = cost if better else least, place if better else partner
        one["partner"] = partner


@helper
def _write(anchor: np.void, cue: np.void, judge: np.void, sentence: int, base: int, row: np.void) -> None:
    row["sentence"], row["first"], row["last"] = sentence, base + anchor["first"], base + anchor["last"]
    row["cue"][0], row["cue"][1] = base + cue["first"], base + cue["last"]
    row["named"], row["chance"] = anchor["role"] == Role.TARGET.value, min(judge["chance"], anchor["chance"])
    row["category"], row["category_chance"] = judge["category"], judge["category_chance"]
    row["praise"], row["complaint"], row["strength"] = judge["praise"], judge["complaint"], judge["strength"]
