"""Items whose reviews name those of the history, or are named by theirs."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import owners
from saywhy.methods.blend.links import NEIGHBOURS, citing, from_history
from saywhy.methods.blend.signal import Asked, Describer, Features, Signal, Weight, Weights
from saywhy.methods.blend.training import Training
from saywhy.methods.likeness import keep_largest
from saywhy.methods.terms.matrices import tally


@dataclass(frozen=True)
class MentionSignal(Signal):
    WEIGHTS: ClassVar = {"mentions": Weight(0.5)}

    pairs: csr_array

    @classmethod
    def of(cls, training: Training) -> Self | None:
        mentions = training.corpus.evidence.mentions
        review, shape = owners(mentions.indptr), (training.n_items,) * 2
        named = tally(training.records.item[review], mentions.indices, shape, training.kept[review])
        pairs = keep_largest(named + named.T, NEIGHBOURS)
        total = pairs.sum(axis=1) + 1
        pairs.data = np.sqrt(pairs.data / np.sqrt(total[owners(pairs.indptr)] * total[pairs.indices]))
        return cls(pairs) if pairs.nnz else None

    def features(self, asked: Asked, wanted: Weights) -> Features:
        return [from_history(self.pairs, asked)]

    def describer(self, asked: Asked) -> Describer:
        return citing(self.pairs, asked, "mentions", "reviewers mention it alongside {items}")
