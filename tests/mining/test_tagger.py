import random

import numpy as np
import pytest

from saywhy.mining.tagger.labels import CATEGORIES, CATEGORY, FLAG, LEVEL, LEVELS, Role
from saywhy.mining.tagger.network import WIDTH, Network, default_network, shapes_of
from saywhy.mining.tagger.opinions import rows_of, tag
from saywhy.text.tokenize import tokenize


def plainly(network, rows, shapes):
    """The equations of the module's docstring, for one sentence."""
    x, half = network.words[rows] * network.scales[rows, None] + network.shapes[shapes], WIDTH // 2
    for layer in network.recurrent:
        u = x @ layer[:-1] + layer[-1]
        z, f = u[:, :WIDTH].clip(0), 0.5 + 0.5 * u[:, WIDTH:] / (1 + abs(u[:, WIDTH:]))
        for side, order in (slice(half), range(len(x))), (slice(half, None), reversed(range(len(x)))):
            h = 0
            for t in order:
                h = f[t, side] * h + (1 - f[t, side]) * z[t, side]
                x[t, side] += h
    return (x @ network.hidden[:-1] + network.hidden[-1]).clip(0) @ network.head[:-1] + network.head[-1]


def test_the_kernel_computes_the_equations():
    rng, words = random.Random(0), ["the", "room", "was", "not", "Clean", "but", "qwixlet", ","]
    tokens = tokenize([" ".join(rng.choices(words, k=k)) for k in (1, 2, 7, 30, 61, 250, 3)])
    network, rows, shapes, bounds = (
        default_network(),
        rows_of(tokens),
        shapes_of(tokens),
        tokens.sentence_bounds,
    )
    sentences = zip(np.split(rows, bounds[1:-1]), np.split(shapes, bounds[1:-1]), strict=True)
    expected = np.vstack([plainly(network, *sentence) for sentence in sentences])
    np.testing.assert_allclose(network.logits(rows, shapes, bounds), expected, atol=0.25)


class Given(Network):
    """Outputs written by hand: each token's role, level and category, with the odds of its role."""

    def __init__(self, tokens):
        outputs = np.full((len(tokens), 32), -20, np.float32)
        for row, (role, odds, level, category) in zip(outputs, tokens, strict=True):
            row[
                [
                    Role.NONE,
                    LEVEL.start + LEVELS.index(level),
                    CATEGORY.start + list(CATEGORIES).index(category),
                ]
            ] = 0
            row[role] = np.log(odds)
        outputs[0, FLAG.start] = 0
        object.__setattr__(self, "outputs", outputs)

    def logits(self, rows, shapes, bounds):
        return self.outputs


def test_spans_pair_into_opinions():
    none = Role.NONE, 1, 0, "other"
    room, small = (Role.TARGET, 4, 2, "clean"), (Role.CUE, 3, -1, "room")
    given = [room, room, (Role.CUE, 9, 2, "clean"), none, small, none, (Role.IMPLIED, 1, -3, "price")]
    found = tag(tokenize(["hotel room clean but small and overpriced"]), network=Given(given))
    assert np.column_stack([found.first, found.last, found.cue]).tolist() == [
        [0, 1, 2, 2],
        [0, 1, 4, 4],
        [6] * 4,
    ]
    assert found.named.tolist() == [True, True, False]
    assert [list(CATEGORIES)[category] for category in found.category] == ["clean", "room", "price"]
    assert found.chance == pytest.approx([0.8, 0.75, 0.5], abs=2e-3)
    assert found.strength == pytest.approx([1, 0.5, 1.5], abs=1e-4)
    assert found.praise == pytest.approx([1, 0, 0], abs=1e-4)
    assert found.flags[0] == pytest.approx([0.5, 0, 0], abs=1e-4)
