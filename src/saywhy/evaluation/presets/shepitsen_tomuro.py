"""Figures 3 to 5 of Shepitsen & Tomuro, and a test of each claim that they draw from them."""

from typing import Any

from saywhy.evaluation.exhibits import Exhibit, Figure, Table
from saywhy.evaluation.plan import Plan
from saywhy.evaluation.results import SIGNIFICANCE, Results

FAMILIES = {"rules": "Association rules", "user-knn": "User-based", "item-knn": "Item-based"}
FILTERS = ("user-knn", "item-knn")
KINDS = ("nouns", "adjectives", "both")
# Curves often coincide. Each is drawn thinner than the last, with a smaller hollow marker, so all show.
STYLES = [
    {"color": "#b4bac1", "linewidth": 5.0, "linestyle": "-", "marker": "o", "markersize": 13},
    {"color": "#1f6f8b", "linewidth": 2.4, "linestyle": "-", "marker": "s", "markersize": 8},
    {"color": "#d9822b", "linewidth": 1.8, "linestyle": "--", "marker": "D", "markersize": 6},
    {"color": "#7b4fa3", "linewidth": 1.4, "linestyle": "-.", "marker": "^", "markersize": 5},
    {"color": "#3d9a5b", "linewidth": 1.2, "linestyle": ":", "marker": "x", "markersize": 4},
]

Panels = dict[str, dict[str, str]]  # Each panel's curves: a label, and its method.


def _with(method: str, terms: str) -> str:
    return f"{method}:terms={terms}"


def _authority(method: str) -> str:
    return f"{_with(method, 'none')},rerank=authority"


def _network(method: str, terms: str) -> str:
    return f"{_with(method, 'none')},rerank=network,rerank_terms={terms}"


FIGURES: dict[str, Panels] = {
    "Figure 3: review terms": {
        name: {"no terms": _with(method, "none")} | {kind: _with(method, kind) for kind in KINDS}
        for method, name in FAMILIES.items()
    },
    "Figure 4: re-ranking": {
        FAMILIES[method]: {"no re-ranking": _with(method, "none")}
        | {f"network, {kind}": _network(method, kind) for kind in KINDS}
        | {"authority": _authority(method)}
        for method in FILTERS
    },
    "Figure 5: RecRank": {
        f"Against {FAMILIES[method].lower()} filtering": {"filtering, no terms": _with(method, "none")}
        | {f"RecRank, {kind}": _with("recrank", kind) for kind in KINDS}
        | {"filtering, nouns": _with(method, "nouns")}
        for method in FILTERS
    },
}
# The paper holds the first method of each pair to be the better, but RecRank to be level with item-knn.
CLAIMS = {
    **{
        f"{method}: nouns against {kind}": (_with(method, "nouns"), _with(method, kind))
        for kind in ("none", "adjectives", "both")
        for method in FAMILIES
    },
    **{f"{m}: authority against none": (_authority(m), _with(m, "none")) for m in FILTERS},
    **{
        f"{method}: adjectives' network against {name}": (_network(method, "adjectives"), baseline)
        for method in FILTERS
        for name, baseline in [("none", _with(method, "none")), ("nouns'", _network(method, "nouns"))]
    },
    **{
        f"recrank against {_with(method, kind)}": (_with("recrank", "nouns"), _with(method, kind))
        for method in FILTERS
        for kind in ("none", "nouns")
    },
}
_DRAWN = (spec for panels in FIGURES.values() for curves in panels.values() for spec in curves.values())
PLAN = Plan(
    methods=tuple(dict.fromkeys([_with("item-knn", "nouns"), *_DRAWN])),
    pairs=tuple(CLAIMS.values()),
    protocol="k-fold",
    liked="own-mean",
    contexts=False,
    lengths=(2, 5, 10, 20, 50),
)


def exhibits(found: Results) -> list[Exhibit]:
    return [*(_curves(found, title, panels) for title, panels in FIGURES.items()), _claims(found)]


def _curves(found: Results, title: str, panels: Panels) -> Figure:
    lengths = sorted({*found.plan.lengths})

    def draw(figure: Any) -> None:
        for axes, (name, curves) in zip(
            figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True
        ):
            for style, (label, method) in zip(STYLES, curves.items(), strict=False):
                x, y = ([found.value(method, metric, n) for n in lengths] for metric in ("diversity", "f"))
                axes.plot(x, y, label=label, fillstyle="none", **style)
                axes.plot(x[-1], y[-1], **style)
            axes.set(title=name, xlabel="Diversity")
            axes.grid(axis="y")
        figure.axes[0].set(ylabel="F-score", ylim=(0, None))
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
        )

    sizes = ", ".join(map(str, lengths))
    return Figure(
        title,
        draw,
        f"A curve joins lists of {sizes} items, the longest at the filled marker. Up and right is better.",
    )


def _claims(found: Results) -> Table:
    n, verdicts = found.plan.headline, ("level", "better", "worse")
    rows = [
        [
            claim,
            *(f"{found.value(method, metric, n):.4f}" for metric in ("f", "diversity") for method in pair),
            verdicts[found.lead(*pair, "f", n, "all", SIGNIFICANCE)],
        ]
        for claim, pair in CLAIMS.items()
    ]
    header = [
        "Comparison",
        *(f"{m}@{n}, {side}" for m in ("F", "Diversity") for side in ("1st", "2nd")),
        "By F",
    ]
    note = (
        "The paper finds the first better each time, but RecRank level with item-knn. "
        f"Paired t tests, Holm-corrected p < {SIGNIFICANCE}; level where they cannot tell."
    )
    return Table("The paper's claims", header, rows, note)
