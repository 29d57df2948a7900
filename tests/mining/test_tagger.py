import random

import numba
import numpy as np
import pytest

from saywhy.mining.tagger.labels import CATEGORIES, CATEGORY, FLAG, LEVEL, LEVELS, Role
from saywhy.mining.tagger.network import WIDTH, default_network, forward, shapes_of, workspace
from saywhy.mining.tagger.opinions import OPINION, rows_of, span_room, tag, write_opinions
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
    tokens = tokenize([" ".join(rng.choices(words, k=k)) for k in (1, 2, 7, 30, 250)])
    network, rows, shapes, room = default_network(), rows_of(tokens), shapes_of(tokens), workspace()
    numba.njit(lambda *arguments: forward(*arguments))(
        network.packed, rows, shapes, tokens.sentence_bounds, room
    )
    sentences = zip(
        *(np.split(column, tokens.sentence_bounds[1:-1]) for column in (rows, shapes)), strict=True
    )
    expected = np.vstack([plainly(network, *sentence) for sentence in sentences])
    errors = np.abs(room[0][: len(rows)] - expected)
    assert errors.mean() < 0.03 * expected.std()
    assert errors.max() < 0.6


def test_a_sentence_that_cannot_be_read_is_skipped():
    english, italian = "The room was clean.", "La camera era molto pulita e la colazione era buonissima."
    found, alone = tag(tokenize([english, italian, english])), tag(tokenize([english]))
    assert found.sentence.tolist() == [0, 2]
    assert found.chance.tolist() == alone.chance.tolist() * 2


def logits_of(tokens):
    """Outputs written by hand: each token's role, level and category, with the odds of its role."""
    outputs = np.full((len(tokens), 32), -20, np.float32)
    for row, (role, odds, level, category) in zip(outputs, tokens, strict=True):
        row[
            [Role.NONE, LEVEL.start + LEVELS.index(level), CATEGORY.start + list(CATEGORIES).index(category)]
        ] = 0
        row[role] = np.log(odds)
    outputs[0, FLAG.start] = 0
    return outputs


def test_spans_pair_into_opinions():
    none = Role.NONE, 1, 0, "other"
    room, small = (Role.TARGET, 4, 2, "clean"), (Role.CUE, 3, -1, "room")
    # "hotel room clean but small and overpriced"
    given = [room, room, (Role.CUE, 9, 2, "clean"), none, small, none, (Role.IMPLIED, 1, -3, "price")]
    found, flags = np.zeros(7, OPINION).view(np.recarray), np.zeros((1, 3), np.float32)
    found = found[: write_opinions(logits_of(given), np.array([0, 7]), 0, 1, span_room(), found, 0, flags)]
    assert np.column_stack([found.first, found.last, found.cue]).tolist() == [
        [0, 1, 2, 2],
        [0, 1, 4, 4],
        [6] * 4,
    ]
    assert found.named.tolist() == [True, True, False]
    assert [list(CATEGORIES)[category] for category in found.category] == ["clean", "room", "price"]
    assert found.chance == pytest.approx([0.8, 0.75, 0.5], abs=2e-4)
    assert found.strength == pytest.approx([1, 0.5, 1.5], abs=1e-4)
    assert found.praise == pytest.approx([1, 0, 0], abs=1e-4)
    assert flags.tolist() == [[0, -20, -20]]
