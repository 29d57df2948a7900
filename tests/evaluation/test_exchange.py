"""`split` out, and `evaluate --lists` back in."""

import polars as pl
import pytest

import saywhy
from saywhy.demo import sample

REVIEWS, HOTELS = sample(600)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    [folder] = saywhy.split(REVIEWS, HOTELS, out=tmp_path_factory.mktemp("split"), contexts=False)
    return {name: pl.read_parquet(folder / f"{name}.parquet") for name in ("train", "queries")}


def answers(written):
    """The held-out items of each query."""
    held_out = REVIEWS.join(written["train"], ["user", "item"], "anti").drop_nulls("user")
    return written["queries"].join(held_out, "user").select("query", "item").unique(maintain_order=True)


def scored(**lists):
    return saywhy.evaluate(REVIEWS, HOTELS, methods="popular", lists=lists, contexts=False)


@pytest.mark.parametrize("protocol", [["per-user"], ["time"], ["k-fold", "--folds", 2]])
def test_a_methods_lists_from_the_files_score_as_the_method_does(protocol, tmp_path, run):
    REVIEWS.write_csv(source := tmp_path / "reviews.csv")
    options = [source, "--domain", "hotel", "--protocol", *protocol]
    assert run("split", *options, "--out", tmp_path / "split")[0] == 0
    lists = [
        saywhy.fit(train, method="freer", domain="hotel").recommend_batch(
            train.with_name("queries.parquet"), 15
        )
        for train in tmp_path.glob("split/**/train.parquet")
    ]
    pl.concat(lists).sample(fraction=1, shuffle=True, seed=0).write_csv(mine := tmp_path / "lists.csv")
    out = tmp_path / "results.csv"
    assert run("evaluate", *options, "--method", "freer", "--lists", f"mine={mine}", "--out", out)[0] == 0
    results = pl.read_csv(out)
    ours, theirs = (results.filter(method=method)["value"].to_list() for method in ("freer", "mine"))
    assert theirs == pytest.approx(ours)


def test_the_answers_score_one_after_seen_items_and_less_after_an_unknown_one(written):
    right = answers(written).with_columns(score=1)
    seen = written["queries"].join(written["train"], "user").select("query", "item", score=2).unique()
    unknown = written["queries"].select("query", item=pl.lit("nowhere"), score=2)
    found = scored(seen=pl.concat([right, seen]), unknown=pl.concat([right, unknown]), one=right.head(1))
    assert found.value("seen", "ndcg", 10) == pytest.approx(1)
    assert found.value("unknown", "mrr", 10, "new") == pytest.approx(1 / 2)
    assert found.verdict().startswith("seen has the highest NDCG@10, 1.0000. It beats the runner-up, unknown")
    assert f"one has no list for {len(written['queries']) - 1} of" in " ".join(found.notes())


def test_lists_of_another_split_are_refused(written):
    with pytest.raises(saywhy.SaywhyError, match="same reviews and options"):
        saywhy.evaluate(REVIEWS, HOTELS, lists={"mine": answers(written)}, contexts=False, seed=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lists: lists.drop("item"), "no column 'item'"),
        (lambda lists: pl.concat([lists, lists]), "twice"),
        (lambda lists: lists.with_columns(rank=pl.lit("first")), "rank that is not a number"),
        (lambda lists: lists.vstack(pl.DataFrame({"query": "x", "item": "h1"})), "unknown query, 'x'"),
    ],
)
def test_faulty_lists_are_named(written, change, message):
    with pytest.raises(saywhy.SaywhyError, match=message):
        scored(mine=change(answers(written)))


def test_split_overwrites_nothing(tmp_path):
    (tmp_path / "train.parquet").write_text("mine")
    with pytest.raises(saywhy.SaywhyError, match="new or empty"):
        saywhy.split(REVIEWS, out=tmp_path)
