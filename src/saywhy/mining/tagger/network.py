"""The network: word embeddings, residual bidirectional gated recurrences, and a perceptron for each token.

For a token's state x, a recurrent layer computes u = Wx + b, splits it into candidates z and gates g, and
runs h[t] = f·h[t∓1] + (1 − f)·relu(z), with f = ½ + ½·g/(1 + |g|), in both directions (the minimal GRU of
Feng et al., 2024). The two halves of h are added to x. No state passes from one sentence to the next.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from saywhy.arrays import Array, load_arrays
from saywhy.mining.tagger.layers import LANES, ROWS, dense, embed, pack, recur
from saywhy.text.kernels import kernel
from saywhy.text.sentences import LONGEST_SENTENCE
from saywhy.text.tokens import Tokens

WEIGHTS = Path(__file__).with_name("weights.npz")
WIDTH = 2 * LANES
_BLOCK = 48  # Short sentences go through the layers together, about so many tokens at a time.


@dataclass(frozen=True)
class Network:
    """The last row of each layer is its bias."""

    words: Array  # int8, a row of WIDTH for each known word
    scales: Array  # float32 per word: the size of one step of its row
    shapes: Array  # A row of WIDTH for each value of `shapes_of`
    recurrent: Array  # layers × (WIDTH + 1) × 2·WIDTH
    hidden: Array  # (WIDTH + 1) × WIDTH
    head: Array  # (WIDTH + 1) × LANES

    def logits(self, rows: Array, shapes: Array, bounds: Array) -> Array:
        """The outputs for tokens bounds[0] to bounds[-1], given each token's row of `words` and shape."""
        count = bounds[-1] - bounds[0]
        outputs = np.empty((count + ROWS, LANES), np.float32)
        _forward(rows, shapes, bounds, self.words, self.scales, self.shapes, self._layers, outputs)
        return outputs[:count]

    @cached_property
    def _layers(self) -> tuple[tuple[Array, Array], ...]:
        return tuple(map(pack, (*self.recurrent, self.hidden, self.head)))


@cache
def default_network() -> Network:
    return Network(**load_arrays(WEIGHTS))


def shapes_of(tokens: Tokens) -> Array:
    """Each token's part of speech and capital, which are all that is known of an unknown word."""
    return tokens.tag * np.uint8(2) + tokens.capital


@kernel
def _forward(
    row: Array, shape: Array, bounds: Array,
    words: Array, scales: Array, shapes: Array, layers: tuple[tuple[Array, Array], ...], outputs: Array,
) -> None:  # fmt: skip
    room = LONGEST_SENTENCE + _BLOCK + ROWS
    x, y = np.zeros((room, WIDTH), np.float32), np.zeros((room, WIDTH), np.float32)
    u, fixed = np.zeros((room, 2 * WIDTH), np.float32), np.zeros((room, WIDTH), np.int16)
    first = 0
    while first < len(bounds) - 1:
        last, start = first + 1, bounds[first]
        while last < len(bounds) - 1 and bounds[last] - start < _BLOCK:
            last += 1
        count = bounds[last] - start
        for t in range(count):
            embed(words, row[start + t], scales, shapes, shape[start + t], x, t)  # type: ignore[call-arg]
        for layer in range(len(layers) - 2):
            dense(x, count, False, layers[layer][0], layers[layer][1], fixed, u)
            for s in range(first, last):
                recur(u, bounds[s] - start, bounds[s + 1] - start, x)
        dense(x, count, False, layers[-2][0], layers[-2][1], fixed, y)
        dense(y, count, True, layers[-1][0], layers[-1][1], fixed, outputs[start - bounds[0] :])
        first = last
