"""Re-ranking by a neural network's confidence in telling each item from its terms (Section 3.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, one_blas_thread
from saywhy.index.corpus import Corpus, Queries
from saywhy.matrices import entries, idf
from saywhy.methods.base import Claim
from saywhy.methods.terms.claims import ClaimSource
from saywhy.methods.terms.profiles import Profiles, TermSet, tf_idf
from saywhy.methods.terms.reranking import Reranker
from saywhy.methods.terms.settings import SETTINGS
from saywhy.methods.terms.space import principal_components
from saywhy.progress import log, track


def layer_size(matrix: csr_array) -> int:
    """The number of principal components that cover half of a matrix's variance."""
    covered = np.cumsum(principal_components(matrix, SETTINGS.layer_range[1])[2])
    return int(np.clip(np.searchsorted(covered, SETTINGS.layer_variance) + 1, *SETTINGS.layer_range))


def forward(inputs: csr_array, weights: list[Array]) -> tuple[Array, Array]:
    """The two hidden layers. `weights` holds a matrix and a bias for each layer, the output layer last."""
    first = np.tanh(inputs @ weights[0] + weights[1])
    return first, np.tanh(first @ weights[2] + weights[3])


def gradients(inputs: csr_array, weights: list[Array]) -> list[Array]:
    """The cross-entropy's gradients, where input row i should light output i alone."""
    from scipy.special import expit

    first, second = forward(inputs, weights)
    error = expit(second @ weights[4].T + weights[5]) - np.eye(len(second), dtype=second.dtype)
    at_second = error @ weights[4] * (1 - second**2)
    at_first = at_second @ weights[2].T * (1 - first**2)
    layers = (inputs.T @ at_first, at_first), (first.T @ at_second, at_second), (error.T @ second, error)
    return [gradient for matrix, delta in layers for gradient in (matrix, delta.sum(axis=0))]


def train(inputs: csr_array, hidden: tuple[int, int], epochs: int) -> list[Array]:
    """RMSprop on batches of items. A batch trains only its own outputs, so time is linear in the items."""
    rng, count = np.random.default_rng(0), inputs.shape[0]
    weights = []
    # Input rows have length 1, as if the first layer had a single input.
    for (rows, columns), fan_in in zip(pairwise([inputs.shape[1], *hidden]), (1, hidden[0]), strict=True):
        weights += [rng.normal(0, fan_in**-0.5, (rows, columns)), np.zeros(columns)]
    weights += [np.zeros((count, hidden[1])), np.full(count, -np.log(min(count, SETTINGS.batch_items)))]
    weights = [weight.astype(np.float32) for weight in weights]
    squares = [np.zeros_like(weight) for weight in weights]
    batches = -(-count // SETTINGS.batch_items)
    for _ in track(range(epochs), "Training the network"):
        for batch in np.array_split(rng.permutation(count), batches):
            # The hidden layers take a step for each batch, and an output only one in an epoch.
            places = [(slice(None), SETTINGS.learning_rate / batches)] * 4 + [
                (batch, SETTINGS.learning_rate)
            ] * 2
            found = gradients(inputs[batch], [w[rows] for w, (rows, _) in zip(weights, places, strict=True)])
            for weight, square, gradient, (rows, rate) in zip(weights, squares, found, places, strict=True):
                square[rows] = 0.9 * square[rows] + 0.1 * gradient**2
                weight[rows] -= rate * gradient / np.sqrt(square[rows] + 1e-8)
    return weights


@dataclass(frozen=True)
class Network(Reranker):
    output: Array  # Each item's own output, given its terms.
    claims: ClaimSource

    @classmethod
    def of(cls, corpus: Corpus, terms: TermSet, epochs: int) -> Self:
        from scipy.special import expit

        counts = terms.counts(Profiles.of_items(corpus))
        inputs = tf_idf(counts, idf(counts))
        hidden = layer_size(Profiles.of_users(corpus).ratings()), layer_size(inputs)
        log.info(f"The network has {len(terms):,} inputs, and hidden layers of {hidden[0]} and {hidden[1]}.")
        with one_blas_thread():
            weights = train(inputs, hidden, epochs)
            output = expit((forward(inputs, weights)[1] * weights[4]).sum(axis=1) + weights[5])
        return cls(output, ClaimSource.of(corpus, terms))

    def factors(self, queries: Queries) -> Array:
        return self.output

    def describer(self, query: Queries) -> Callable[[int], Claim | None]:
        def describe(item: int) -> Claim | None:
            terms = self.claims.shared_terms(item, *entries(self.claims.item_terms, item))
            return Claim("terms", "reviewers single it out with {terms}", terms=terms) if terms else None

        return describe
