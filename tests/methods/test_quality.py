"""Floors under the default method's accuracy on public reviews, where those are at hand."""

from pathlib import Path

import polars as pl
import pytest

import saywhy

DATA = Path(__file__).parents[3] / "shared" / "data"


# Each is one or two standard errors under the figure in docs/blend.md.
@pytest.mark.skipif(not DATA.exists(), reason="needs the shared data")
@pytest.mark.parametrize(
    ("name", "floor"), [("albums", 0.289), ("instruments", 0.079), ("restaurants", 0.345)]
)
def test_ndcg_from_a_history_stays_above_its_floor(name, floor):
    model = saywhy.fit(DATA / name / "train.parquet", DATA / name / "items.parquet")
    cases = pl.read_parquet(DATA / name / "cases.parquet").select("user", "item", query="user")
    lists = model.recommend_batch(cases.select("query", "user").unique())
    rank = cases.join(lists, ["query", "item"], "left")["rank"]
    assert (1 / (rank + 1).log(2)).fill_null(0).mean() > floor
