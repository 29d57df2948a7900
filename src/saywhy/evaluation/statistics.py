"""Confidence intervals and paired significance tests over users."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

from saywhy.arrays import Array
from saywhy.evaluation.fold import SEGMENTS, Cases
from saywhy.evaluation.metrics import CaseSubset, ListScores

CONFIDENCE = 0.95
TESTED = ("hit", "mrr", "ndcg", "f")

FIGURE = {"segment": pl.String, "metric": pl.String, "n": pl.Int64}
INTERVAL = {"low": pl.Float64, "high": pl.Float64}
RESULTS = pl.Schema({"method": pl.String, **FIGURE, "value": pl.Float64, **INTERVAL, "users": pl.Int64})
COMPARISONS = pl.Schema(
    {"method": pl.String, "against": pl.String, **FIGURE, "difference": pl.Float64, "p": pl.Float64}
)


def interval(values: Array) -> tuple[float, float, float]:
    """The mean of values from 0 to 1, and Student's confidence interval for it."""
    mean, count = float(values.mean()), len(values)
    margin = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * values.std(ddof=1) / count**0.5 if count > 1 else 1
    return mean, max(mean - margin, 0.0), min(mean + margin, 1.0)


def paired_p(differences: Array) -> float:
    """The two-sided p-value of the paired t test."""
    if len(differences) < 2 or not differences.any():
        return 1.0
    error = differences.std(ddof=1) / len(differences) ** 0.5
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 0.0


def holm(p: Array) -> Array:
    """P-values, corrected for their number by Holm's step-down method."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected


def by_ndcg(folds: Sequence[Cases], scores: dict[str, list[ListScores]], n: int) -> list[str]:
    """The methods, from the highest NDCG@n on all cases to the lowest."""
    everyone = CaseSubset.of(folds, np.concatenate([fold.segments["all"] for fold in folds]))
    ranks = {method: np.concatenate([fold.rank for fold in found]) for method, found in scores.items()}
    return sorted(ranks, key=lambda method: -everyone.relevance(ranks[method], n)["ndcg"].mean())


def summarise(
    folds: Sequence[Cases],
    scores: dict[str, list[ListScores]],
    lengths: Sequence[int],
    pairs: list[tuple[str, str]],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The results, and the comparisons of these pairs. The tests of one segment are corrected together."""
    rank = {method: np.concatenate([fold.rank for fold in found]) for method, found in scores.items()}
    varied = {method: np.hstack([fold.diversity for fold in found]) for method, found in scores.items()}
    results: list[tuple] = []
    comparisons = [COMPARISONS.to_frame()]
    for segment in SEGMENTS:
        inside = np.concatenate([fold.segments[segment] for fold in folds])
        if not inside.any():
            continue
        subset, tests = CaseSubset.of(folds, inside), []
        users = int(subset.user.max()) + 1
        for position, n in enumerate(lengths):
            values = {method: subset.relevance(rank[method], n) for method in scores}
            for method, found in values.items():
                found["diversity"] = subset.per_user(varied[method][position])
                results += [(method, segment, metric, n, *interval(found[metric]), users) for metric in found]
                covered = [
                    fold.coverage[segment][position] for fold in scores[method] if segment in fold.coverage
                ]
                results.append((method, segment, "coverage", n, np.mean(covered), None, None, users))
            for method, against in pairs:
                for metric in TESTED:
                    lead = values[method][metric] - values[against][metric]
                    tests.append((method, against, segment, metric, n, lead.mean(), paired_p(lead)))
        tested = pl.DataFrame(tests, COMPARISONS, orient="row")
        comparisons.append(tested.with_columns(p=holm(tested["p"].to_numpy())))
    return pl.DataFrame(results, RESULTS, orient="row"), pl.concat(comparisons)
