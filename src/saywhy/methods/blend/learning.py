"""Learning the weights: make held-out items likely under a softmax of the scores."""

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.blend.pairs import TrainingPairs
from saywhy.methods.blend.settings import SETTINGS


def learn(pairs: TrainingPairs, built_in: Array, minimum: Array) -> Array:
    """Weights that put held-out items at the top, scaled so that scores are log-odds."""
    weights = optimise(pairs, built_in, minimum, SETTINGS.focus)
    along = TrainingPairs(pairs.margins(weights)[None], pairs.sample_weights)
    return np.maximum(weights * optimise(along, np.ones(1), np.full(1, 0.25), 0.02), minimum)


def optimise(pairs: TrainingPairs, start: Array, minimum: Array, focus: float) -> Array:
    """Maximise Σ p^focus / focus by Newton's method, with a Gaussian prior at `start` and lower bounds."""
    some = slice(None, None, pairs.differences.shape[1] // SETTINGS.hessian_cases + 1)
    precision = (
        SETTINGS.prior_cases * np.mean(pairs.differences[:, some] ** 2, axis=(1, 2), dtype=np.float64) + 1e-3
    )
    scale = 1 / np.mean(pairs.probabilities(start)[0] ** focus)

    def evaluate(weights: Array) -> tuple[float, Array, Array]:
        target, negatives = pairs.probabilities(weights)
        gain = scale * target**focus
        return precision @ (weights - start) ** 2 / 2 - gain.sum(dtype=np.float64) / focus, gain, negatives

    weights = start
    loss, gain, negatives = evaluate(weights)
    for _ in range(25):
        means = np.vecdot(pairs.differences, negatives)
        gradient = means @ gain + precision * (weights - start)
        spread = pairs.differences[:, some] - means[:, some, None]
        spread *= np.sqrt(negatives[some] * gain[some, None] * some.step)
        spread = spread.reshape(len(start), -1)
        step = _bounded_step(spread @ spread.T + np.diag(precision), gradient, minimum - weights)
        for _ in range(8):
            if (trial := evaluate(weights + step))[0] < loss:
                break
            step /= 2
        else:
            break
        weights, progress, (loss, gain, negatives) = weights + step, loss - trial[0], trial
        if progress < 0.1:
            break
    return weights


def _bounded_step(curvature: Array, gradient: Array, minimum: Array) -> Array:
    """The minimum of a quadratic above lower bounds, as a least-squares problem that is not negative."""
    from scipy.optimize import nnls

    root = np.linalg.cholesky(curvature)
    return minimum + nnls(root.T, -np.linalg.solve(root, gradient + curvature @ minimum))[0]
