"""The figures that every report has."""

from typing import Any

import numpy as np

from saywhy.arrays import unpack_bits
from saywhy.evaluation.exhibits import Figure
from saywhy.evaluation.metrics import METRICS
from saywhy.evaluation.plan import BASELINE
from saywhy.evaluation.results import Results
from saywhy.methods.contextual import context_weights

ACCENT, MUTED = "#1f6f8b", "#8a9199"


def intervals(found: Results) -> Figure:
    n = found.plan.headline
    methods = sorted(found.methods, key=lambda method: found.value(method, "ndcg", n))

    def draw(figure: Any) -> None:
        for axes, metric in zip(figure.subplots(1, 2, sharey=True), ("ndcg", "hit"), strict=True):
            for row, method in enumerate(methods):
                point = found.results.filter(method=method, segment="all", metric=metric, n=n)
                value, low, high = point.select("value", "low", "high").row(0)
                colour = MUTED if method == BASELINE else ACCENT
                axes.plot([low, high], [row, row], color=colour, linewidth=2)
                axes.plot(value, row, "o", color=colour)
            axes.axvline(found.value(BASELINE, metric, n), color=MUTED, linestyle=":", linewidth=1)
            axes.set_yticks(range(len(methods)), methods)
            axes.set(xlabel=f"{METRICS[metric]}@{n}", xlim=(0, None), ylim=(-0.7, len(methods) - 0.3))
            axes.locator_params(axis="x", nbins=5)
            axes.tick_params(axis="y", length=0)
            axes.grid(axis="x")

    note = f"Means over users, with 95% confidence intervals. The dotted line is {BASELINE}."
    return Figure("Methods", draw, note, 1 + 0.3 * len(methods))


def heat_map(found: Results) -> Figure | None:
    evidence = found.fold.corpus.evidence
    reviews = unpack_bits(evidence.review_contexts, len(evidence.contexts)).sum(axis=0)
    occurring = np.flatnonzero(reviews)
    if len(occurring) < 2 or not evidence.aspects:
        return None
    weights = context_weights(evidence)[:, occurring]

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        axes.pcolormesh(np.log(weights), cmap="RdBu", vmin=-np.log(4), vmax=np.log(4), edgecolors="white")
        for (aspect, context), weight in np.ndenumerate(weights):
            colour = "white" if abs(np.log(weight)) > 0.85 else MUTED if round(weight, 1) == 1 else "black"
            axes.text(context + 0.5, aspect + 0.5, f"{weight:.1f}", ha="center", va="center", color=colour)
        labels = [f"{evidence.contexts[context]}\n{reviews[context]:,}" for context in occurring]
        axes.set_xticks(np.arange(len(labels)) + 0.5, labels, rotation=45 if len(labels) > 10 else 0)
        axes.set_yticks(np.arange(len(weights)) + 0.5, evidence.aspects)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    note = (
        "Chen & Chen's weights, by chi-square: above 1 where an aspect matters more than in other contexts, "
        "and below 1 where it matters less. Under each context is its number of training reviews."
    )
    return Figure("What matters in each context", draw, note, 1.2 + 0.38 * len(weights))


def trade_off(found: Results) -> Figure:
    n, curve = found.plan.headline, found.trade_off.curve()

    def draw(figure: Any) -> None:
        left, right = figure.subplots(1, 2)
        left.plot(curve["setting"], curve["diversity"], "o-", color=ACCENT)
        left.set(xlabel="Diversity setting", ylabel=f"Diversity@{n}")
        right.fill_between(
            curve["setting"], curve["low"], curve["high"], color=ACCENT, alpha=0.15, linewidth=0
        )
        right.plot(curve["setting"], curve["ndcg"], "o-", color=ACCENT)
        right.set(xlabel="Diversity setting", ylabel=f"NDCG@{n}")
        right.set_ylim(0, right.get_ylim()[1] * 1.05)
        left.grid(axis="y")
        right.grid(axis="y")

    note = (
        f"{found.methods[0]}, on {len(found.trade_off.queries):,} queries: the variety that each setting "
        "gains, and the accuracy that it costs, with its 95% interval."
    )
    return Figure("The diversity setting", draw, note, 3.2)
