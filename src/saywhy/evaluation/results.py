"""An evaluation's results, and their tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from saywhy.data import Reviews
from saywhy.evaluation.exhibits import Exhibit, Table
from saywhy.evaluation.fold import SEGMENTS, Fold
from saywhy.evaluation.metrics import METRICS
from saywhy.evaluation.plan import BASELINE, Plan
from saywhy.evaluation.trade_off import TradeOff

SIGNIFICANCE = 0.05


@dataclass(frozen=True, repr=False)
class Results:
    results: pl.DataFrame  # A row per figure: method, segment, metric, n, value, low, high, users.
    comparisons: pl.DataFrame  # A row per test: method, against, segment, metric, n, difference, p.
    cases: int
    unscored: int  # Cases whose item no method could know. They count as misses.
    plan: Plan
    source: str  # The names of the files read, if any.
    reviews: Reviews  # After cleaning.
    fold: Fold  # The last split.
    trade_off: TradeOff  # Of the first method, in the last split.
    preset: Callable[["Results"], list[Exhibit]] | None
    warnings: list[str]  # About other tools' lists.

    def __repr__(self) -> str:
        summary = self.summary()
        rows = [summary.header, *summary.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([self.verdict(), *lines])

    @property
    def methods(self) -> list[str]:
        return self.results["method"].unique(maintain_order=True).to_list()

    @property
    def segments(self) -> dict[str, int]:
        """The segments that have cases, each with its number of users."""
        return dict(self.results.select("segment", "users").unique(maintain_order=True).iter_rows())

    @cached_property
    def exhibits(self) -> list[Exhibit]:
        """The preset's own tables and figures."""
        return self.preset(self) if self.preset else []

    def value(self, method: str, metric: str, n: int, segment: str = "all") -> float:
        return self.results.filter(method=method, metric=metric, n=n, segment=segment)["value"].item()

    def lead(self, method: str, against: str, metric: str, n: int, segment: str, level: float) -> int:
        """1 or -1 where a method is significantly better or worse than another; 0 if neither, or untested."""
        tests = self.comparisons.filter(pl.col("p") < level, metric=metric, n=n, segment=segment)
        signs = {
            (a, b): sign
            for a, b, sign in tests.select("method", "against", pl.col("difference").sign()).rows()
        }
        return int(signs.get((method, against), 0) - signs.get((against, method), 0))

    def verdict(self) -> str:
        """Which method has the highest NDCG, and whether its lead over the runner-up is significant."""
        n = self.plan.headline
        ndcg = {method: self.value(method, "ndcg", n) for method in self.methods}
        best, *others = sorted(ndcg, key=lambda method: -ndcg[method])
        if not others:
            return f"{best} has an NDCG@{n} of {ndcg[best]:.4f}."
        pair = [best, others[0]]
        tests = self.comparisons.filter(metric="ndcg", n=n, segment="all")
        p = tests.filter(pl.col("method").is_in(pair), pl.col("against").is_in(pair))["p"].item()
        outcome = "beats" if p < SIGNIFICANCE else "is not significantly better than"
        return (
            f"{best} has the highest NDCG@{n}, {ndcg[best]:.4f}. It {outcome} the runner-up, {others[0]}, "
            f"at {ndcg[others[0]]:.4f} (p {'< 0.001' if p < 0.001 else f'= {p:.2g}'})."
        )

    def table(self, title: str, columns: dict[str, tuple[str, int, str]], note: str = "") -> Table:
        """A table with a row per method. `columns` maps each heading to a metric, a length and a segment."""

        def cell(method: str, metric: str, n: int, segment: str) -> str:
            mark = " ▲▼"[self.lead(method, BASELINE, metric, n, segment, SIGNIFICANCE)]
            return f"{self.value(method, metric, n, segment):.4f}{mark}"

        rows = [[method, *(cell(method, *column) for column in columns.values())] for method in self.methods]
        return Table(title, ["Method", *columns], rows, note)

    def summary(self) -> Table:
        n = self.plan.headline
        metrics = ("ndcg", "hit", "mrr", "f", "diversity", "coverage")
        note = f"▲ ▼ better or worse than {BASELINE} (paired t test, Holm-corrected p < {SIGNIFICANCE})."
        table = self.table(f"Lists of {n}", {METRICS[metric]: (metric, n, "all") for metric in metrics}, note)
        ndcg = self.results.filter(metric="ndcg", n=n, segment="all")
        for row, margin in zip(table.rows, ndcg["high"] - ndcg["value"], strict=True):
            row.insert(2, f"{margin:.4f}")
        table.header.insert(2, "± 95%")
        return table

    def by_segment(self) -> Table:
        n, shown = self.plan.headline, [name for name in self.segments if name != "all"]
        if "first" not in shown:
            shown.remove("returning")
        note = "\n".join(f"{name}: {SEGMENTS[name]} ({self.segments[name]:,} users)." for name in shown)
        return self.table(f"NDCG@{n} by segment", {name: ("ndcg", n, name) for name in shown}, note)

    def tables(self) -> list[Table]:
        """What the command line prints."""
        return [self.summary(), self.by_segment(), *(e for e in self.exhibits if isinstance(e, Table))]

    def notes(self) -> list[str]:
        """Lines that describe the data, the protocol and the cases."""
        plan, cutoff, miner = self.plan, self.plan.cutoff, self.fold.miner
        start = f"the first {cutoff:.0%} in time" if isinstance(cutoff, float) else f"those before {cutoff}"
        protocol = {
            "per-user": "one liked item held out for each new user, and three for each repeat user",
            "k-fold": f"{plan.folds} folds",
            "time": f"trained on {start}",
        }[plan.protocol]
        notes = [
            f"{len(self.reviews):,} reviews{self.source and f' from {self.source}'}; {protocol}.",
            f"Mined with the {miner.domain.name} domain; seed {plan.seed}.",
            f"{self.cases:,} cases of {self.segments['all']:,} users, "
            f"each ranked among all {self.fold.corpus.n_items:,} items.",
        ]
        if self.unscored:
            notes.append(
                f"{self.unscored:,} of the cases cannot be scored, since their item is neither listed nor in "
                "the training reviews; they count as misses."
            )
        return notes + self.warnings
