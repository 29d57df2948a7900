import json

import polars as pl
import pytest

from saywhy import SaywhyError
from saywhy.data import read_table
from saywhy.explain import batch

QUERIES = [
    {"query": "a", "user": "u7", "diversity": 0.6},
    {"query": "none", "where": "price<0"},
    {"query": "b", "text": "quiet, with the kids", "offset": 1},
    {"query": "c", "liked": "h1", "include_seen": True, "boost": "item=h1:9"},
]


@pytest.fixture(autouse=True)
def a_query_a_block(monkeypatch):
    monkeypatch.setattr(batch, "BLOCK_ENTRIES", 1)


def test_a_batch_gives_each_query_what_it_gets_alone(model):
    lists = model.recommend_batch(QUERIES, 3, reasons=True)
    assert lists.columns == ["query", "rank", "item", "score", "summary", "reasons"]
    for query in QUERIES:
        alone = model.recommend(n=3, **{name: value for name, value in query.items() if name != "query"})
        assert (
            lists.filter(query=query["query"])
            .drop("query")
            .equals(alone.to_frame().select(lists.columns[1:]))
        )
    as_text = pl.DataFrame(QUERIES).cast(pl.String)
    assert model.recommend_batch(as_text, 3).drop("score").equals(lists.select("query", "rank", "item"))


def test_a_header_may_be_spelled_as_people_type_it(model, tmp_path):
    (queries := tmp_path / "queries.csv").write_text("At most,Include-Seen\ncity=1,Yes\n")
    assert model.recommend_batch(queries)["item"].to_list() == [
        pick.item for pick in model.recommend(at_most="city=1")
    ]


def test_pieces_come_before_later_queries_are_answered(model):
    pieces = model.iter_batch([{}] * 40 + [{"query": "last", "context": "picnic"}], 2, reasons=True)
    assert next(pieces)["query"].to_list() == ["0", "0"]
    with pytest.raises(SaywhyError, match=r"query 'last': .*picnic"):
        list(pieces)


@pytest.mark.parametrize("reasons", [False, True])
def test_no_queries_give_a_table_with_the_same_types(model, reasons):
    assert (
        model.recommend_batch([], reasons=reasons).schema
        == model.recommend_batch([{}], reasons=reasons).schema
    )


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "parquet", "xlsx"])
def test_the_command_writes_the_pieces_as_one_file(model, fitted_folder, run, tmp_path, suffix):
    pl.DataFrame(QUERIES).write_csv(queries := tmp_path / "queries.csv")
    out = tmp_path / f"lists.{suffix}"
    assert run("recommend", fitted_folder, "--batch", queries, "-n", 3, "--reasons", "--out", out)[0] == 0
    expected = model.recommend_batch(QUERIES, 3, reasons=True)
    readers = {"json": pl.read_json, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}
    written = readers.get(suffix, read_table)(out)
    assert written.select("query", "item", "summary").equals(expected.select("query", "item", "summary"))
    reasons = [json.loads(cell) if isinstance(cell, str) else cell for cell in written["reasons"].to_list()]
    assert [[r["text"] for r in cell] for cell in reasons] == [
        [r["text"] for r in cell] for cell in expected["reasons"]
    ]
    assert set(tmp_path.iterdir()) == {queries, out}


def test_a_bad_query_late_in_a_batch_leaves_no_file(fitted_folder, run, tmp_path):
    (queries := tmp_path / "queries.csv").write_text("user,at_most\nu1,\nu2,brand=2\n")
    status, _, errors = run(
        "recommend", fitted_folder, "--batch", queries, "--reasons", "--out", tmp_path / "a.parquet"
    )
    assert (status, list(tmp_path.iterdir())) == (1, [queries])
    assert "query '1': unknown at_most field" in errors
