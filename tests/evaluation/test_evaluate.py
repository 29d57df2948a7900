"""What a user of `evaluate` gets."""

import re
import sqlite3
from base64 import b64decode
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import polars as pl
import pytest

import saywhy
from saywhy.cli import main
from saywhy.demo import sample
from saywhy.evaluation.exhibits import Figure, Table
from saywhy.evaluation.metrics import METRICS
from saywhy.methods import Ease

REVIEWS, HOTELS = sample(900)


@pytest.mark.parametrize("protocol", ["per-user", "k-fold", "time"])
def test_every_figure_stands_once_with_its_interval(protocol):
    results = saywhy.evaluate(REVIEWS, HOTELS, methods=["contextual"], protocol=protocol).results
    segments = set(results["segment"])
    assert {"all", "new", "repeat", "rare"} <= segments
    assert set(results["method"]) == {"contextual", "popular"}
    assert results.n_unique(["method", "segment", "metric", "n"]) == len(results)
    assert len(results) == 2 * len(segments) * len(METRICS) * 3
    assert results["value"].is_between(0, 1).all()
    assert (
        results.filter(pl.col("metric") != "coverage")
        .select(pl.col("value").is_between("low", "high").all(ignore_nulls=False))
        .item()
    )


def test_the_seed_decides_the_results_and_other_methods_do_not():
    def figures(*methods, **settings):
        return saywhy.evaluate(REVIEWS, methods=methods, **settings).results.filter(method="freer")

    assert figures("freer").equals(figures("ease", "freer"))
    assert not figures("freer").equals(figures("freer", seed=1))
    assert figures("freer", sample=7)["users"].max() == 7


def test_more_diversity_is_more_diverse_and_none_is_the_plain_list():
    found = saywhy.evaluate(REVIEWS, methods="contextual")
    curve = found.trade_off.curve()
    assert curve["ndcg"][0] == pytest.approx(found.value("contextual", "ndcg", 10))
    assert curve["diversity"][-1] > curve["diversity"][0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"protocol": "random"}, "'per-user', 'k-fold' or 'time'"),
        ({"preset": "other"}, "choose from chen-chen"),
        ({"methods": "magic"}, "unknown method"),
        ({"folds": 3}, "k-fold protocol"),
        ({"protocol": "time", "cutoff": "soon"}, "cutoff"),
        ({"protocol": "time", "cutoff": "80"}, "cutoff"),
        ({"protocol": "time", "cutoff": "1999-01-01"}, "nothing to test"),
        ({"min_item_reviews": 10_000}, "nothing to test"),
        ({"min_user_reviews": 10_000, "protocol": "k-fold"}, "nothing to test"),
        ({"lengths": [10**9]}, "lengths"),
        ({"pairs": [("ease", "freer")]}, "not among the methods"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(saywhy.SaywhyError, match=message):
        saywhy.evaluate(REVIEWS, **settings)


def test_reviews_without_users_cannot_be_evaluated():
    with pytest.raises(saywhy.SaywhyError, match="with a user"):
        saywhy.evaluate(REVIEWS.drop("user"))


def test_the_command_gives_the_papers_tables_results_and_a_report(tmp_path, capsys):
    REVIEWS.write_parquet(source := tmp_path / "reviews.parquet")
    out, report = tmp_path / "results.csv", tmp_path / "report.html"
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", str(source), "--preset", "chen-chen", "--out", str(out), "--report", str(report)])
    printed, page, results = capsys.readouterr().out, report.read_text("utf-8"), pl.read_csv(out)
    for title in ("Table 4", "Tables 5 and 6", "Table 7", "Tables 8 and 9", "Table 10", "popular"):
        assert title in printed
        assert title in page
    assert results["method"].n_unique() == 15
    assert "has the highest NDCG@10" in printed.splitlines()[0]
    assert "<h1>saywhy evaluation: reviews.parquet</h1>" in page
    hit = results.filter(method="prefilter:preferences=lrm", segment="repeat", metric="hit", n=5)[
        "value"
    ].item()
    assert re.search(rf"LRM based Pre-filter +{hit:.4f}", printed)
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(addresses) == 3
    assert all(address.startswith("data:") for address in addresses)


def test_the_command_does_not_overwrite_its_input(tmp_path, capsys):
    REVIEWS.write_parquet(source := tmp_path / "reviews.parquet")
    with pytest.raises(SystemExit, match="1"):
        main(["evaluate", str(source), "--out", str(source)])
    assert "is an input" in capsys.readouterr().err
    assert len(pl.read_parquet(source)) == len(REVIEWS)


def test_users_text_stays_text_in_the_report(tmp_path):
    text = "<b>$x^$</b>"
    exhibits = [Table(text, [text] * 2, [[text] * 2], text), Figure(text, lambda f: f.suptitle(text), text)]
    found = replace(saywhy.evaluate(REVIEWS, methods="popular"), preset=lambda _: exhibits)
    found.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<b>" not in page
    assert page.count("&lt;b&gt;$x^$") == 9
    for image in re.findall('base64,([^"]*)', page):
        assert ElementTree.fromstring(b64decode(image)).find(".//{*}b") is None


@pytest.mark.parametrize(("p", "words"), [(0.0001, "It beats"), (0.2, "It is not significantly better than")])
def test_the_verdict_tests_the_winner_against_the_runner_up(p, words):
    found = saywhy.evaluate(REVIEWS, methods=["freer", "ease", Ease(penalty=5.0)], pairs=[("freer", "ease")])
    best, second, *_ = found.results.filter(segment="all", metric="ndcg", n=10).sort(-pl.col("value"))[
        "method"
    ]
    verdict = replace(found, comparisons=found.comparisons.with_columns(p=p)).verdict()
    assert "ease:penalty=5.0" in found.methods
    assert verdict.startswith(f"{best} has the highest NDCG@10")
    assert f"{words} the runner-up, {second}," in verdict


def test_the_notes_name_a_file_but_never_a_databases_address(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as db:
        REVIEWS.head(200).drop("time").to_pandas().to_sql("reviews", db, index=False)
    by_name, by_address = (
        saywhy.evaluate(source, methods="popular").notes()[0]
        for source in (path, f"sqlite:///{path}?password=hidden")
    )
    assert " from shop.db;" in by_name
    assert by_address == by_name.replace(" from shop.db", "")
