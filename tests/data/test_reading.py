"""Which rows count, what the report says, and how text is held."""

import gc
import pickle
import tempfile

import numpy as np
import polars as pl
import pytest

from saywhy.data import read_reviews, read_texts, spill
from saywhy.errors import SaywhyError


def test_every_row_left_out_is_counted_with_an_example(file, monkeypatch):
    content = """user,item,rating,date,text,status
al,a,5,2024-01-20,"Two
lines",published
al,a,5,2024-01-20,"Two
lines",published
al,a,5,2024-06-20,"Two
lines",published
bo,,4,,No item,
bo,a,99,never,Buy pills,Spam
,,,,,
cy,a,,,No stars,
di,a,3,,,
ed,a,,,,
"""
    monkeypatch.chdir(file(content).parent)
    reviews = read_reviews("reviews.csv")
    assert reviews.table["user"].to_list() == ["al", "al", "cy", "di", "ed"]
    assert reviews.report == (
        "Read reviews.csv: item, user, text, rating, time=date, status",
        "Left out, with no user, rating or text: 1, such as reviews.csv, line 10",
        "Left out, with no item: 1, such as reviews.csv, line 8",
        "Left out, as rejected, spam or unpublished: 1, such as reviews.csv, line 9",
        "Ratings run from 1 to 5; --scale sets another scale",
        "Left out, as exact copies: 1, such as reviews.csv, line 4",
        "Kept 5 of 9 rows",
    )


@pytest.mark.parametrize(
    ("column", "shown", "hidden"),
    [
        ("status", "Approved", "pending"),
        ("state", "NO", "flagged"),
        ("curated", "not-yet", "spam"),
        ("published", True, False),
        ("comment_approved", 1, "trash"),
        ("is_spam", 0, 1),
    ],
)
def test_unpublished_reviews_are_left_out(column, shown, hidden):
    records = [{"item": "a", "text": str(mark), column: mark} for mark in (shown, hidden, None)]
    assert read_reviews(records).collect()["text"].to_list() == [str(shown), "None"]
    with pytest.raises(SaywhyError, match=r"no usable reviews.*unpublished: 1"):
        read_reviews(records[1])


def test_bare_ratings_from_no_one_are_not_copies_but_a_resent_file_is():
    frame = pl.DataFrame({"item": "a", "rating": [5, 5, 5], "text": None})
    assert read_reviews([frame, frame]).table.equals(read_reviews(frame).table)
    assert read_reviews(frame).table["review"].n_unique() == 3


def test_a_repeated_id_is_an_edit_or_else_another_review():
    columns = ["review", "user", "item", "time", "text"]
    rows = [
        ("1", "al", "a", "2024-03-20", "Edited"),
        ("1", "al", "a", "2024-01-20", "First try"),
        ("1", "bo", "a", None, "Another shop's"),
        ("2", None, "a", None, "Great"),
        ("3", None, "a", None, "Great"),
        ("3", None, "a", None, "Great"),
        ("4", "bo", "a", None, "Another shop's"),
        (None, "cy", "a", None, "No id"),
    ]
    reviews = read_reviews(pl.DataFrame(rows, columns, orient="row"))
    ids, texts = reviews.collect().select("review", "text")
    assert texts.to_list() == ["Edited", "Another shop's", "Great", "Great", "No id"]
    assert ids.str.replace("[0-9a-f]{16}", "HASH").to_list() == ["1", "1~HASH", "2", "3", "HASH"]
    assert [line.partition(", such")[0] for line in reviews.report[1:4]] == [
        "Left out, as exact copies: 2",
        "Left out, as earlier versions of a review with the same id: 1",
        "Kept under a longer id, since another review has theirs: 1",
    ]


def test_short_rows_are_kept_and_reported(file):
    reviews = read_reviews(file("item,text,rating\na,Fine\nb,Good,5\n"))
    assert reviews.table["rating"].to_list() == [None, 5]
    assert "fewer fields than the header: 1, such as line 2" in reviews.report[0]


def test_read_texts_keeps_every_row(file):
    texts = read_texts(file('text\nSame\n\nSame\n""\n"One, two"\n')).collect()["text"]
    assert texts.to_list() == ["Same", None, "Same", None, "One, two"]
    frame = pl.DataFrame({"text": ["a", "a", None], "status": "spam", "rating": [5, 1, 2], "time": "never"})
    assert read_texts(frame).table["rating"].to_list() == [5, 1, 2]
    assert len(read_texts(frame.with_columns(rating=pl.lit("good")))) == 3


@pytest.mark.parametrize("memory", [0, 2_000, 10**9])
def test_partitions_depend_on_the_kept_rows_alone(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(spill.SETTINGS, "memory_bytes", memory)
    monkeypatch.setattr("saywhy.data.reviews.PARTITION_REVIEWS", 32)
    monkeypatch.setattr("saywhy.data.formats.table.SETTINGS.batch_rows", 25)
    numbers = np.random.default_rng(0).integers(0, 150, 300)
    frame = pl.DataFrame({"item": numbers % 7, "text": [f"Review number {n}" for n in numbers]})
    frame.write_csv(tmp_path / "a.csv")
    expected = [part["text"].to_list() for part in frame.unique(maintain_order=True).iter_slices(32)]
    for source in tmp_path / "a.csv", [frame[:40], frame]:
        reviews = read_reviews(source)
        assert [partition()["text"].to_list() for partition in reviews.partitions] == expected
        assert np.diff(reviews.bounds).tolist() == list(map(len, expected))


def test_spilled_text_lives_as_long_as_its_reviews(tmp_path, monkeypatch):
    monkeypatch.setattr(spill.SETTINGS, "memory_bytes", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    reviews = read_reviews(pl.DataFrame({"item": "a", "text": ["One", "Two"]})).filter(
        np.array([False, True])
    )
    assert pickle.loads(pickle.dumps(reviews.partitions[0]))()["text"].to_list() == ["Two"]
    gc.collect()
    assert reviews.collect()["text"].to_list() == ["Two"]
    assert len(list(tmp_path.iterdir())) == 1
    del reviews
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_list_of_strings_is_texts_unless_it_names_sources(tmp_path):
    texts = ["The pool was great.", "See reviews.csv", ".", "Fine/good " * 100, None]
    assert read_texts(texts).collect()["text"].str.strip_chars().to_list() == [
        text and text.strip() for text in texts
    ]
    (tmp_path / "a.csv").write_text("text\nFrom a file.\n")
    assert read_texts([str(tmp_path / "a.csv")]).collect()["text"].to_list() == ["From a file."]
    with pytest.raises(SaywhyError, match=r"b\.csv"):
        read_texts([str(tmp_path / "b.csv")])
