"""Tables 4 to 10 of Chen & Chen 2015."""

from typing import NamedTuple

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.evaluation.exhibits import Exhibit, Table
from saywhy.evaluation.metrics import METRICS
from saywhy.evaluation.plan import BASELINE, Plan
from saywhy.evaluation.results import Results

SIGNIFICANCE = 0.001
TERMS = 40  # The most that are listed for an aspect.


class Row(NamedTuple):
    name: str
    method: str
    baselines: dict[str, str]  # The method that each mark says it beats.


def _ladder(model: str, below: list[Row] | None = None) -> list[Row]:
    """Each baseline is tested against the one before, and each term weighting against Simpler."""
    freer, prefilter, simpler = (f"{name}:preferences={model}" for name in ("freer", "prefilter", "simpler"))
    rows = [
        Row(f"{model.upper()} based Freer", freer, {}),
        Row(f"{model.upper()} based Pre-filter", prefilter, {"*": freer}),
        Row(f"{model.upper()} based Simpler", simpler, {"*": prefilter}),
    ]
    for weighting in ("mi", "ig", "chi"):
        method = f"contextual:preferences={model},weighting={weighting},alpha=holistic"
        rows.append(Row(f"{model.upper()} + {weighting.upper()}", method, {"*": simpler}))
    for row, twin in zip(rows, below or [], strict=False):
        row.baselines["◊"] = twin.method
    return rows


NEW = _ladder("prm")
REPEAT = _ladder("lrm") + _ladder("prm", _ladder("lrm"))
LEVELS = [
    Row("Holistic", NEW[-1].method, {}),
    Row("Aspect", "contextual:alpha=aspect", {"*": NEW[-1].method}),
    Row("Aspect-Context", "contextual", {"*": "contextual:alpha=aspect"}),
]
PLAN = Plan(
    methods=tuple(row.method for row in reversed(REPEAT + LEVELS[1:])),
    pairs=tuple((row.method, baseline) for row in REPEAT + LEVELS for baseline in row.baselines.values()),
)


def exhibits(found: Results) -> list[Exhibit]:
    ladder = (
        "Simpler, MI, IG and CHI are equal where the search for α chose 0, which turns context weights off.\n"
        "* better than the baseline above it; for MI, IG and CHI, than Simpler."
    )
    tables = [
        ("Table 7: new users", "new", NEW, ladder),
        ("Tables 8 and 9: repeat users", "repeat", REPEAT, f"{ladder} ◊ better than with LRM."),
        ("Table 10: the levels of α", "all", LEVELS, "* better than the level above it."),
    ]
    return [
        _data_set(found),
        _terms(found),
        *(_accuracy(found, *t) for t in tables if t[1] in found.segments),
    ]


def _data_set(found: Results) -> Table:
    table, evidence = found.reviews.table, found.fold.corpus.evidence
    users, items = table["user"].drop_nulls().unique_counts(), table["item"].unique_counts()
    in_text = evidence.sentences.start >= 0
    sentences = np.bincount(evidence.sentences.review[in_text], minlength=len(evidence.readable))
    said = pl.DataFrame({"sentence": evidence.opinions.sentence, "aspect": evidence.opinions.aspect})
    said = said.filter(pl.col("aspect") >= 0)
    pairs = table.select("user", "item").drop_nulls().n_unique()
    rows = {
        "Reviews": f"{len(table):,}",
        "Users": f"{len(users):,}",
        "Items": f"{len(items):,}",
        "Reviews per user": _spread(users.to_numpy()),
        "Reviews per item": _spread(items.to_numpy()),
        "Sentences per review": _spread(sentences),
        "Aspects per sentence": _spread(said.unique()["sentence"].unique_counts().to_numpy()),
        "Sparsity": f"{1 - pairs / (len(users) * len(items)):.2%}",
    }
    note = "Sentences are those of the training reviews; aspects are counted in the sentences that have any."
    return Table(
        "Table 4: the data set", ["", "Count, or mean ± deviation"], [*map(list, rows.items())], note
    )


def _spread(values: Array) -> str:
    return f"{values.mean():,.2f} ± {values.std():,.2f}" if len(values) else "none"


def _terms(found: Results) -> Table:
    evidence, words, rows = found.fold.corpus.evidence, found.fold.miner.terms, []
    for index, aspect in enumerate(evidence.aspects):
        uses = np.bincount(evidence.opinions.term[evidence.opinions.aspect == index])
        uses *= np.array(
            [bool(word) for word in words[: len(uses)]], bool
        )  # The empty term is all unlisted words.
        commonest = np.argsort(-uses, kind="stable")[: min(TERMS, np.count_nonzero(uses))]
        rows.append([aspect, ", ".join(words[term] for term in commonest)])
    note = f"Up to {TERMS} for each aspect, the commonest first."
    return Table("Tables 5 and 6: aspect terms", ["Aspect", "Terms"], rows, note, numeric=False)


def _accuracy(found: Results, title: str, segment: str, rows: list[Row], note: str) -> Table:
    columns = [(metric, n) for metric in ("hit", "mrr") for n in found.plan.lengths]

    def cell(row: Row, metric: str, n: int) -> str:
        marks = (
            m
            for m, baseline in row.baselines.items()
            if found.lead(row.method, baseline, metric, n, segment, SIGNIFICANCE) > 0
        )
        return f"{found.value(row.method, metric, n, segment):.4f}{''.join(marks):2}"

    return Table(
        title,
        ["Method", *(f"{METRICS[metric]}@{n}" for metric, n in columns)],
        [
            [row.name, *(cell(row, *column) for column in columns)]
            for row in [*rows, Row("Popular", BASELINE, {})]
        ],
        f"{found.segments[segment]:,} users. {note} Paired t tests, Holm-corrected p < {SIGNIFICANCE}.",
    )
