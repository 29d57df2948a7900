"""How plainly an opinion's words judge its topic: the log-odds that they add to its quote score.

It is part of one logistic regression on graded quotes, which scripts/reader/quote_weights.py fits.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from saywhy.arrays import Array, load_arrays
from saywhy.mining.tagger.labels import Flag
from saywhy.mining.targets import is_name
from saywhy.text.tokens import Tokens

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged

WEIGHTS = Path(__file__).with_name("plainness.npz")


def plainness(tokens: Tokens, rows: Array, tagged: "Tagged", naming: dict[str, Array]) -> Array:
    """0 for a typical opinion that names its topic. `rows` gives each token's row among the known words."""
    weights = _weights()
    side = (tagged.complaint > tagged.praise) * weights["cues"].shape[1]
    sentences = np.add.reduceat(weights["words"].take(rows), tokens.sentence_bounds[:-1])
    cues = np.add(*(weights["cues"].take(side + rows.take(ends)) for ends in tagged.cue.T))
    others = sum(weights[name] * value for name, value in features(tokens, tagged, naming).items())
    return sentences.take(tagged.sentence) + cues + others + weights["intercept"]


def features(tokens: Tokens, tagged: "Tagged", naming: dict[str, Array]) -> dict[str, Array]:
    """`naming` has those that say how each opinion's words name its topic."""
    return naming | {
        "strength": tagged.strength,
        "unclear": tagged.flags[:, Flag.UNCLEAR].take(tagged.sentence),
        "length": np.log(np.diff(tokens.sentence_bounds).astype(np.float32)).take(tagged.sentence),
        "no cue": tagged.cue[:, 0] == tagged.first,
        "title": is_name(tokens, tagged),
    }


@cache
def _weights() -> dict[str, Array]:
    return {name: array.astype(np.float32) for name, array in load_arrays(WEIGHTS).items()}
