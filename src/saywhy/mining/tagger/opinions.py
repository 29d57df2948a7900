"""The opinions of a batch of tokens: each target with its cue, and each cue that has no target."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from saywhy.arrays import Array
from saywhy.mining.tagger.labels import LEVELS, Role
from saywhy.mining.tagger.network import Network, default_network, shapes_of
from saywhy.mining.tagger.spans import Spans, spans_of
from saywhy.text.kernels import kernel
from saywhy.text.tokens import Tokens
from saywhy.text.vectors import known_words

_CHUNK = 1 << 15  # Tokens whose outputs are held at once
OTHER_SIDE, OTHER_CATEGORY = 8, 5  # How many tokens further away these make a partner seem
PLAIN = 2  # The level of a plain opinion, whose strength is 1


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
        return Tagged._make([*(column[rows] for column in self[:-1]), self.flags])


def tag(
    tokens: Tokens, rows: Array | None = None, network: Network | None = None, each: Callable = map
) -> Tagged:
    """`rows` gives each token's row among the known words, where that is not its own.

    `each` maps a function over chunks of the sentences, in order.
    """
    network, shapes, bounds = network or default_network(), shapes_of(tokens), tokens.sentence_bounds
    rows = rows_of(tokens) if rows is None else rows
    cuts = [0, *(np.flatnonzero(np.diff(bounds[:-1] // _CHUNK)) + 1).tolist(), len(bounds) - 1]

    def read(cut: tuple[int, int]) -> Tagged:
        within = bounds[cut[0] : cut[1] + 1]
        return _opinions(*spans_of(network.logits(rows, shapes, within), within, cut[0]))

    chunks = each(read, list(pairwise(cuts)))
    return Tagged(*map(np.concatenate, zip(*chunks, strict=True)))


def rows_of(tokens: Tokens) -> Array:
    return tokens.words.lookup(known_words())[tokens.word]


def _opinions(spans: Spans, flags: Array) -> Tagged:
    levels = np.exp(spans.levels.T.copy().clip(-40, 40))
    complaint, neutral, praise = levels[:3].sum(0), levels[3], levels[4:].sum(0)
    total, sizes = complaint + neutral + praise, levels * np.abs(np.array(LEVELS, np.float32))[:, None]
    positive = praise > complaint
    strength = np.where(positive, sizes[4:].sum(0) / praise, sizes[:3].sum(0) / complaint) / PLAIN
    partner = np.full(len(positive), -1, np.int32)
    _pair(spans.sentence, spans.first, spans.last, spans.role, spans.category, positive, partner)
    # A cue is an opinion of its own if it says what its target does not: "the room was *clean* but *small*".
    target, alone = spans.role == Role.TARGET, partner < 0
    differs = (positive != positive[partner]) | (spans.category != spans.category[partner])
    own = np.flatnonzero(target | alone | (differs & (partner[partner] != np.arange(len(partner)))))
    other = np.where(alone[own], own, partner[own])
    anchor, cue = np.where(target[own], own, other), np.where(target[own], other, own)
    order = np.lexsort((cue, anchor))
    own, anchor, cue = own[order], anchor[order], cue[order]
    return Tagged(
        sentence=spans.sentence[own],
        first=spans.first[anchor],
        last=spans.last[anchor],
        cue=np.column_stack([spans.first[cue], spans.last[cue]]),
        named=target[anchor],
        category=spans.category[own].astype(np.uint8),
        category_chance=spans.category_chance[own],
        chance=np.minimum(spans.chance[own], spans.chance[anchor]),
        praise=(praise / total)[own],
        complaint=(complaint / total)[own],
        strength=strength[own],
        flags=expit(flags),
    )


@kernel
def _pair(
    sentence: Array, first: Array, last: Array, role: Array, category: Array, positive: Array, partner: Array
) -> None:
    """Give each target its nearest cue and each cue its nearest target, preferring one that agrees."""
    start = 0
    for one in range(len(role)):
        start = start if sentence[start] == sentence[one] else one
        least, other = np.inf, start
        while other < len(role) and sentence[other] == sentence[one]:
            if (
                min(role[one], role[other]) == Role.TARGET.value
                and max(role[one], role[other]) == Role.CUE.value
            ):
                cost = max(first[one] - last[other], first[other] - last[one])
                cost += OTHER_SIDE * (positive[one] != positive[other])
                cost += OTHER_CATEGORY * (category[one] != category[other])
                if cost < least:
                    least, partner[one] = cost, other
            other += 1
