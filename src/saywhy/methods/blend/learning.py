"""Learning the weights: make held-out items likely under a softmax of the scores."""

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.blend.cases import Contests

PRIOR = 5  # The built-in weights count as about this many cases.
FOCUS = 0.5  # Near 0 the loss is the log-likelihood. More ignores the cases that nothing could predict.
HESSIAN_CASES = 1_500  # Enough to steer by.


def learn(contests: Contests, built_in: Array, least: Array) -> Array:
    """Weights that put held-out items at the top, scaled so that scores are log-odds."""
    weights = optimum(contests, built_in, least, FOCUS)
    along = Contests(contests.margins(weights)[None], contests.stands_for)
    return np.maximum(weights * optimum(along, np.ones(1), np.full(1, 0.25), 0.02), least)


def optimum(contests: Contests, start: Array, least: Array, focus: float) -> Array:
    """Maximise Σ p^focus / focus by Newton's method, with a Gaussian prior at `start` and lower bounds."""
    some = slice(None, None, contests.gaps.shape[1] // HESSIAN_CASES + 1)
    precision = PRIOR * np.mean(contests.gaps[:, some] ** 2, axis=(1, 2), dtype=np.float64) + 1e-3
    scale = 1 / np.mean(contests.chances(start)[0] ** focus)

    def judge(weights: Array) -> tuple[float, Array, Array]:
        target, rivals = contests.chances(weights)
        gain = scale * target**focus
        return precision @ (weights - start) ** 2 / 2 - gain.sum(dtype=np.float64) / focus, gain, rivals

    weights = start
    loss, gain, rivals = judge(weights)
    for _ in range(25):
        means = np.vecdot(contests.gaps, rivals)
        gradient = means @ gain + precision * (weights - start)
        spread = contests.gaps[:, some] - means[:, some, None]
        spread *= np.sqrt(rivals[some] * gain[some, None] * some.step)
        spread = spread.reshape(len(start), -1)
        step = _bounded_step(spread @ spread.T + np.diag(precision), gradient, least - weights)
        for _ in range(8):
            if (trial := judge(weights + step))[0] < loss:
                break
            step /= 2
        else:
            break
        weights, progress, (loss, gain, rivals) = weights + step, loss - trial[0], trial
        if progress < 0.1:
            break
    return weights


def _bounded_step(curvature: Array, gradient: Array, least: Array) -> Array:
    """The minimum of a quadratic above lower bounds, as a least-squares problem that is not negative."""
    from scipy.optimize import nnls

    root = np.linalg.cholesky(curvature)
    return least + nnls(root.T, -np.linalg.solve(root, gradient + curvature @ least))[0]
