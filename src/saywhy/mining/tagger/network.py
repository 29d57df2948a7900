"""The network: word embeddings, residual bidirectional gated recurrences, and a perceptron for each token.

For a token's state x, a recurrent layer computes u = Wx + b, splits it into candidates z and gates g, and
runs h[t] = f·h[t∓1] + (1 − f)·relu(z), with f = ½ + ½·g/(1 + |g|), in both directions (the minimal GRU of
Feng et al., 2024). The two halves of h are added to x. No state passes from one sentence to the next.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.tagger.dense import COLUMNS, ROWS, dense, pack
from saywhy.text.kernels import helper, kernel
from saywhy.text.sentences import LONGEST_SENTENCE
from saywhy.text.tokens import Tokens

WEIGHTS = Path(__file__).with_name("weights.npz")
WIDTH = 64
_HALF = WIDTH // 2
_BLOCK = 48  # Short sentences go through the layers together, about so many tokens at a time.


@dataclass(frozen=True)
class Network:
    """The last row of each layer is its bias."""

    words: Array  # int8, a row of WIDTH for each known word
    scales: Array  # float32 per word: the size of one step of its row
    shapes: Array  # A row of WIDTH for each value of `shapes_of`
    recurrent: Array  # layers × (WIDTH + 1) × 2·WIDTH
    hidden: Array  # (WIDTH + 1) × WIDTH
    head: Array  # (WIDTH + 1) × COLUMNS

    def logits(self, rows: Array, shapes: Array, bounds: Array) -> Array:
        """The outputs for tokens bounds[0] to bounds[-1], given each token's row of `words` and shape."""
        count = bounds[-1] - bounds[0]
        outputs = np.empty((count + ROWS, COLUMNS), np.float32)
        _forward(rows, shapes, bounds, self.words, self.scales, self.shapes, self._layers, outputs)
        return outputs[:count]

    @cached_property
    def _layers(self) -> tuple[tuple[Array, Array], ...]:
        return tuple(map(pack, (*self.recurrent, self.hidden, self.head)))


@cache
def default_network() -> Network:
    with np.load(WEIGHTS) as arrays:
        return Network(**arrays)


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
    u, state = np.zeros((room, 2 * WIDTH), np.float32), np.zeros(_HALF, np.float32)
    fixed, first = np.zeros((room, WIDTH), np.int16), 0
    while first < len(bounds) - 1:
        last, start = first + 1, bounds[first]
        while last < len(bounds) - 1 and bounds[last] - start < _BLOCK:
            last += 1
        count = bounds[last] - start
        for t in range(count):
            word, form = np.uint64(row[start + t]), np.uint64(shape[start + t])
            scale = scales[word]
            for k in range(WIDTH):
                x[t, k] = np.float32(words[word, k]) * scale + shapes[form, k]
        for layer in range(len(layers) - 2):
            dense(x, count, layers[layer][0], layers[layer][1], fixed, u)
            for s in range(first, last):
                _recur(u, bounds[s] - start, bounds[s + 1] - start, state, x)
        dense(x, count, layers[-2][0], layers[-2][1], fixed, y)
        for t in range(count):
            for k in range(WIDTH):
                y[t, k] = max(y[t, k], np.float32(0))
        dense(y, count, layers[-1][0], layers[-1][1], fixed, outputs[start - bounds[0] :])
        first = last


@helper
def _recur(u: Array, start: int, end: int, state: Array, x: Array) -> None:
    half, one = np.float32(0.5), np.float32(1)
    for side in (0, _HALF):
        state[:] = 0
        for step in range(end - start):
            t = np.uint64(end - 1 - step if side else start + step)
            for k in range(_HALF):
                z, g = max(u[t, np.uint64(side + k)], np.float32(0)), u[t, np.uint64(WIDTH + side + k)]
                state[k] = z + (half + half * g / (one + abs(g))) * (state[k] - z)
                x[t, np.uint64(side + k)] += state[k]
