"""The network: word embeddings, residual bidirectional gated recurrences, and a perceptron for each token.

For a token's state x, a recurrent layer computes u = Wx + b, splits it into candidates z and gates g, and
runs h[t] = f·h[t∓1] + (1 − f)·relu(z), with f = ½ + ½·g/(1 + |g|), in both directions (the minimal GRU of
Feng et al., 2024). The two halves of h are added to x. No state passes from one sentence to the next.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array, load_arrays
from saywhy.mining.tagger import layers
from saywhy.mining.tagger.layers import (
    LANES,
    WIDTH,
    Dense,
    Embedding,
    aligned,
    dense,
    pack,
    prefetch,
    recur,
    recur_embedded,
)
from saywhy.text.kernels import helper
from saywhy.text.sentences import LONGEST_SENTENCE
from saywhy.text.tokens import Tokens

WEIGHTS = Path(__file__).with_name("weights.npz")
BLOCK = 64  # Short sentences go through the layers together, about so many tokens at a time.
BLOCK_ROOM = LONGEST_SENTENCE + BLOCK + LANES


class Packed(NamedTuple):
    """The weights as `forward` reads them."""

    x: Embedding
    u: Embedding  # Of the first recurrent layer
    layers: tuple[Dense, ...]  # The other recurrent ones, the hidden one and the head


@dataclass(frozen=True)
class Network:
    """The last row of each layer is its bias."""

    words: Array  # int8, a row of WIDTH for each known word
    scales: Array  # float32 per word: the size of one step of its row
    shapes: Array  # A row of WIDTH for each value of `shapes_of`
    recurrent: Array  # layers × (WIDTH + 1) × 2·WIDTH
    hidden: Array  # (WIDTH + 1) × WIDTH
    head: Array  # (WIDTH + 1) × LANES

    @cached_property
    def packed(self) -> Packed:
        x, (first, *rest) = Embedding(*map(aligned, (self.words, self.scales, self.shapes))), self.recurrent
        return Packed(x, x.through(first), tuple(map(pack, (*rest, self.hidden, self.head))))


@cache
def default_network() -> Network:
    return Network(**load_arrays(WEIGHTS))


def shapes_of(tokens: Tokens) -> Array:
    """Each token's part of speech and capital, which are all that is known of an unknown word."""
    return tokens.tag * np.uint8(2) + tokens.capital


def workspace() -> tuple[Array, ...]:
    """Room for the values that `forward` computes for a block."""
    floats = (np.zeros((BLOCK_ROOM, *row), np.float32) for row in ([LANES], [WIDTH], [2 * WIDTH], [], []))
    return tuple(map(aligned, (*floats, np.zeros((BLOCK_ROOM, WIDTH), layers.NARROW))))


@helper
def forward(network: Packed, word: Array, shape: Array, bounds: Array, room: tuple[Array, ...]) -> None:
    """Write in room[0] the logits of tokens bounds[0] to bounds[-1], given every token's word and shape."""
    logits, x, u, continues, sizes, steps = room
    start, end = bounds[0], bounds[-1]
    count = end - start
    for t in range(count):
        continues[t] = 1
    for bound in bounds:
        continues[bound - start] = 0
    recur_embedded(network.x, network.u, word[start:end], shape[start:end], continues, count, x)  # type: ignore[call-arg]
    for row in word[end : end + count]:  # The next block's
        prefetch(network.x.words, row, 0)
        prefetch(network.u.words, row, 0)
        prefetch(network.u.words, row, WIDTH)
    for layer in range(len(network.layers) - 2):
        dense(x, count, False, network.layers[layer], steps, sizes, u)
        recur(u, continues, count, x)
    dense(x, count, False, network.layers[-2], steps, sizes, u)
    dense(u, count, True, network.layers[-1], steps, sizes, logits)
