"""A model of each released format still opens, whole. The archives hold invented reviews."""

import errno
import json
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import filelock
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from store.killing import crash_states
from store.traces import everything_in

import saywhy
from saywhy.store.folder import Folder

FORMATS = Path(__file__).parent / "formats"
COLUMNS = ["review", "user", "item", "rating", "time", "context", "title", "text"]
LATE = {"user": "ann", "item": "h3", "rating": 2, "text": "The staff were terribly rude."}
QUERIES = [{}, {"user": "u24", "context": "family"}, {"text": "a quiet hotel with a pool"}]


def unpacked(name, path):
    with tarfile.open(FORMATS / f"{name}.tar.xz") as archive:
        archive.extractall(path, filter="data")
    return path


@pytest.fixture
def custom(tmp_path):
    """A format 1 model with its own domain and lexicon, and the files that it was made from.

    Reviews r0 to r109 were fitted, r110 to r114 received and refitted, and the rest received. Then h3's price
    was changed, the item `fresh` was added, and u33, h5, r20, r119 and r21 were forgotten, the last in part.
    """
    return unpacked("1-custom", tmp_path) / "custom.model"


def held_reviews(folder):
    """As any Parquet and SQLite tool would read them, by the schema in the docs."""
    generation = folder / (folder / "CURRENT").read_text()
    included = json.loads((generation / "manifest.json").read_text())["included"]
    fitted = pl.read_parquet(generation / "reviews-*.parquet").select(COLUMNS)
    with closing(sqlite3.connect(folder / "source/journal.sqlite")) as db:
        rows = db.execute(f"SELECT {', '.join(COLUMNS)} FROM reviews WHERE number > ?", [included]).fetchall()
    return pl.concat([fitted, pl.DataFrame(rows, fitted.schema, orient="row")])


def test_a_model_of_every_method_opens_and_answers(tmp_path):
    expected = json.loads((unpacked("1", tmp_path) / "facts.json").read_text())
    folders = sorted(tmp_path.glob("*.model"))
    assert len(folders) == 14
    for folder in folders:
        model = saywhy.load(folder)
        visits = [[visit.item, visit.rating, str(visit.date)] for visit in model.user("u7").visits]
        assert [model.summary().reviews, visits, model.item("h3").attributes] == expected
        assert len(model.recommend("u7", text="a quiet family hotel")) == 10
        assert model.user("ann").visits[0].rating == 2
        assert model.add_reviews([LATE | {"user": "u3"}]).erased == 1


def test_format_1_keeps_all_that_it_held_and_lists_as_a_fresh_fit_does(custom):
    home, model = custom.parent, saywhy.load(custom)
    assert "r21" not in [
        quote.review for pick in model.recommend(n=36) for r in pick.reasons for quote in r.quotes
    ]
    model.refit()

    reviews, items = (pl.read_parquet(home / f"{name}.parquet") for name in ("reviews", "items"))
    reviews = reviews.filter(
        pl.col("user").ne_missing("u33"),
        pl.col("item") != "h5",
        ~pl.col("review").is_in(["r20", "r21", "r119"]),
    )
    stars = reviews.with_columns(
        ((pl.col("rating") - 1) * 4 / 9 + 1).cast(pl.Float32), pl.col("time").cast(pl.Datetime("ms"))
    )
    assert_frame_equal(held_reviews(custom), stars.select(COLUMNS))

    price = pl.when(pl.col("item") == "h3").then(99).otherwise("price").alias("price")
    fresh_item = pl.DataFrame({"item": "fresh", "name": "The Fresh"})
    items = pl.concat([items.filter(pl.col("item") != "h5").with_columns(price), fresh_item], how="diagonal")
    options = {"domain": home / "inn.toml", "lexicon": home / "positive-words.txt", "miner": "paper"}
    fresh = saywhy.fit(reviews, items, scale="1-10", **options)
    assert model.domain() == fresh.domain()
    assert {"green matters", "cycling", "pilgrimage"} <= {*model.summary().aspects, *model.summary().contexts}
    for field in "method", "domain", "items", "reviews", "scale", "fields":
        assert asdict(model.summary())[field] == asdict(fresh.summary())[field]
    for query in QUERIES:
        assert model.recommend(**query) == fresh.recommend(**query)
    assert model.add_reviews([LATE | {"user": "u33"}, LATE | {"item": "h5"}]).erased == 2
    assert b"u33" not in everything_in(custom / "source")
    assert sorted(os.listdir(custom)) == ["CURRENT", "SAYWHY", "derived", "lock", "source"]


@pytest.fixture
def second(tmp_path):
    """The `source/` of a format 2 model with its own domain and lexicon, and the files that it was made from.

    Reviews r0 to r109 and 30 events were fitted. Then r110 to r114 were received, r3 was taken down, h2 was
    renamed, and it was refitted. Then the other reviews and events were received, r4 was edited, h3's price
    was changed, and the item `fresh` was added. u33, v2, h5, r20 and r119 were forgotten; r100 and a sentence
    of r62 were withheld; and the erasure of r21 was recorded, but not finished.
    """
    return unpacked("2", tmp_path) / "custom.model"


def test_format_2_keeps_all_that_it_held_and_lists_as_a_fresh_fit_does(second):
    home, model = second.parent, saywhy.load(second)
    reviews, items, events = (
        pl.read_parquet(home / f"{name}.parquet") for name in ("reviews", "items", "events")
    )
    stays = pl.col("user").is_in(["u33", "v2"]).fill_null(False).not_() & (pl.col("item") != "h5")
    reviews, events = (
        reviews.filter(stays, ~pl.col("review").is_in(["r3", "r20", "r21", "r119"])),
        events.filter(stays),
    )
    edited = reviews.filter(review="r4").with_columns(text=pl.lit("The bike shed was excellent."))
    reviews = pl.concat([reviews.filter(pl.col("review") != "r4"), edited])
    items = items.filter(pl.col("item") != "h5").update(
        pl.DataFrame(
            {
                "item": ["h2", "h3", "fresh"],
                "name": ["The Renamed", None, "The Fresh"],
                "price": [None, 99, None],
            }
        ),
        on="item",
        how="full",
    )
    options = {"domain": home / "inn.toml", "lexicon": home / "positive-words.txt", "miner": "paper"}
    fresh = saywhy.fit(reviews, items, events=events, scale="1-10", **options)
    assert (model.summary().reviews, model.item("h3").attributes["price"]) == (len(reviews), 99)
    assert b'"r21"' not in everything_in(second / "source")

    model.refit()
    stars = reviews.with_columns(
        ((pl.col("rating") - 1) * 4 / 9 + 1).cast(pl.Float32), pl.col("time").cast(pl.Datetime("ms"))
    )
    assert_frame_equal(held_reviews(second), stars.select(COLUMNS))
    held = pl.read_parquet(Folder(second).generation().path / "events.parquet")
    assert_frame_equal(held, events, check_dtypes=False, check_row_order=False)
    assert (model.domain(), model.summary().fields) == (fresh.domain(), fresh.summary().fields)
    for query in *QUERIES, {"user": "v4"}:
        ours, theirs = model.recommend(**query), fresh.recommend(**query)
        assert [(pick.item, pick.name) for pick in ours] == [(pick.item, pick.name) for pick in theirs]
        assert [pick.score for pick in ours] == pytest.approx([pick.score for pick in theirs], abs=1e-4)

    def quoted(model):
        verdicts = (v for item in reviews["item"].unique() for v in model.item(item, quotes=20).verdicts)
        return {(quote.review, quote.text) for v in verdicts for quote in (*v.praise, *v.complaints)}

    assert {review for review, _ in quoted(fresh) - quoted(model)} == {"r100", "r62"}
    assert "r62" in dict(quoted(model))
    assert model.add_reviews([LATE | {"user": "u33"}, LATE | {"item": "h5"}]).erased == 2
    assert model.add_reviews(pl.read_parquet(home / "reviews.parquet")[3:5]).already_held == 2


def test_format_2_returns_to_the_fit_before(second):
    model = saywhy.load(second)
    before = model.summary().reviews, model.item("h2").name, model.user("u2").visits
    model.rollback()
    assert Folder(second).generation().included == 0
    assert (model.summary().reviews, model.item("h2").name, model.user("u2").visits) == before


def test_a_built_in_domain_is_migrated_by_its_name(custom):
    assert Folder(custom.with_name("hotel.model")).generation().manifest["recipe"]["domain"] == "hotel"


def test_a_migration_that_is_killed_at_any_step_loses_nothing(custom, tmp_path):
    with crash_states(custom, tmp_path) as states:
        Folder(custom).generation()
    assert len(states) > 10
    for state in states[:14] + states[14::20]:  # The later steps each remove an old file.
        Folder(state).generation()
        assert_frame_equal(held_reviews(state), held_reviews(custom))
        assert Folder(state).journal.item_changes() == Folder(custom).journal.item_changes() != []


@pytest.mark.parametrize("damaged", [False, True])
def test_a_fit_over_format_1_keeps_what_it_received_and_forgot(custom, damaged):
    if damaged:
        next(custom.glob("generation-*/*.texts.data.npy")).unlink()
        with pytest.raises(saywhy.SaywhyError, match="is damaged"):
            saywhy.load(custom)
    export = pl.read_parquet(custom.with_name("reviews.parquet")).head(110)
    model = saywhy.fit(export, scale="1-10", method="popular", miner="paper", out=custom)
    assert model.summary().reviews == 114
    assert not list(custom.glob("generation-*"))


def test_a_read_only_folder_says_what_to_run(custom, monkeypatch, run):
    def read_only(*arguments, **options):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    for _ in "format 1", "no index":
        with monkeypatch.context() as patch:
            patch.setattr(filelock.FileLock, "acquire", read_only)
            with pytest.raises(saywhy.SaywhyError, match=f"Read-only.*run `saywhy upgrade {custom}`"):
                saywhy.load(custom)
            patch.undo()
            assert run("upgrade", custom)[0] == 0
            patch.setattr(filelock.FileLock, "acquire", read_only)
            assert saywhy.load(custom).summary().reviews == 114
        shutil.rmtree(custom / "derived")
