"""Algorithm 1's inner loop: WARP (Weston, Bengio and Usunier 2011) on α."""

import numpy as np

from saywhy.arrays import Array
from saywhy.text.kernels import kernel


@kernel
def epoch(
    alpha: Array,
    column: Array,
    weights: Array,
    members: Array,
    rank_loss: Array,
    order: Array,
    starts: Array,
    steps: tuple[float, float, int],
    asked: Array,
    preferences: Array,
    item: Array,
    liked: Array,
    negatives: Array,
    profiles: Array,
) -> float:
    """Step α once for each case, in place (Eq. 18 and 19), and return the sampled objective (Eq. 17).

    Context c uses column[c] of α. The last six arguments are those of `TrainingCases`.
    """
    rate, bound, most_draws = steps
    aspects, contexts = weights.shape
    aspect_weights, step = np.empty(aspects), np.empty(alpha.shape)
    objective = 0.0
    for case in order:
        inside, table = members[asked[case]], profiles[asked[case]]
        own = 0.0
        for k in range(aspects):
            aspect_weights[k] = preferences[case, k]
            for c in range(contexts):
                if inside[c]:
                    aspect_weights[k] *= 1 + alpha[k, column[c]] * weights[k, c]
            own += aspect_weights[k] * liked[case, k]

        # The negatives are in random order, so walking on from a random start draws without replacement.
        draws, negative, violation = 0, 0, 0.0
        for offset in range(min(most_draws, len(negatives))):
            negative = (starts[case] + offset) % len(negatives)
            if negatives[negative] != item[case]:
                draws += 1
                violation = 1 - own
                for k in range(aspects):
                    violation += aspect_weights[k] * table[negative, k]
                if violation > 0:
                    break
        if violation <= 0:
            continue
        loss = rank_loss[(len(rank_loss) - 1) // draws]
        objective += loss * violation

        step[:] = 0.0
        for c in range(contexts):
            if inside[c]:
                for k in range(aspects):
                    slope = preferences[case, k] * (liked[case, k] - table[negative, k]) * weights[k, c]
                    for other in range(contexts):
                        if inside[other] and other != c:
                            slope *= 1 + alpha[k, column[other]] * weights[k, other]
                    step[k, column[c]] += rate * loss * slope
        for c in range(alpha.shape[1]):
            squares = 0.0
            for k in range(aspects):
                alpha[k, c] += step[k, c]
                squares += alpha[k, c] ** 2
            if squares > bound**2:
                for k in range(aspects):
                    alpha[k, c] *= bound / squares**0.5
    return objective
