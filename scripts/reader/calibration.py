"""How often an opinion of each confidence is among the labels of held-out sentences."""

import numpy as np
from examples import Example

from saywhy.mining.learned.scores import scores_of
from saywhy.mining.tagger.labels import LEVEL
from saywhy.mining.tagger.opinions import tag
from saywhy.text.tokenize import tokenize

EDGES = np.array([0.3, 0.5, 0.7, 0.9])


def report(examples: list[Example]) -> None:
    """An opinion is right if one of its tokens is labelled with its side."""
    tagged = tag(tokenize([example.text for example in examples]))
    levels = np.concatenate([example.labels[:, LEVEL] for example in examples])
    sides = np.column_stack([levels[:, :3].sum(1), levels[:, 4:].sum(1)]) > 0
    side, confidence = (tagged.praise > tagged.complaint).astype(int), scores_of(tagged)[1]
    spans = zip(tagged.first, tagged.last, side, strict=True)
    right, bins = np.array([sides[a : b + 1, s].any() for a, b, s in spans]), EDGES.searchsorted(confidence)
    for rows in (bins == number for number in range(len(EDGES) + 1)):
        print(f"{rows.sum():5} at {confidence[rows].mean():.2f}: {right[rows].mean():.2f} right")
