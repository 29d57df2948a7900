"""Choosing columns by their names and cells, and what happens where that is in doubt."""

import json
from datetime import datetime

import polars as pl
import pytest

import saywhy
from saywhy.data import read_catalog, read_reviews
from saywhy.data.names import words_of
from saywhy.data.ratings import ModelRatings
from saywhy.errors import SaywhyError


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("reviewerID", "reviewer id"),
        ("comment_post_ID", "comment post id"),
        ("author.steamid", "author steam id"),
        ("Bewertungsdatum", "bewertung datum"),
        ("Nb. d’étoiles", "nb d etoiles"),
        ("user_id:token", "user id"),
        ("username", "user name"),
        ("storey", "storey"),
    ],
)
def test_a_name_is_split_into_words(name, words):
    assert words_of(name) == tuple(words.split())


@pytest.mark.parametrize(
    ("content", "role", "first", "second"),
    [
        ("item,text,food_rating,service_rating\na,Fine,4,2\n", "rating", "food_rating", "service_rating"),
        ("hotel_id,restaurant_id,text\na,x,Fine\na,y,Good\n", "item", "hotel_id", "restaurant_id"),
        ("item,body,content\na,Fine soup,Thank you\n", "text", "body", "content"),
    ],
)
def test_a_tie_stops_and_names_both(content, role, first, second, file):
    with pytest.raises(SaywhyError, match=f"'{first}' and '{second}' are equally likely.*--column {role}="):
        read_reviews(file(content))
    assert f"{role}={second}" in read_reviews(file(content), {role: second}).report[0]


@pytest.mark.parametrize(
    "content",
    [
        "business_id,name,city,stars,review_count\na,Inn,Oslo,4.5,12\nb,Lodge,Rome,3,7\n",
        "parent_asin,title,rating_number,description\na,Kettle,12,It boils a litre of water in a minute.\n",
        "id,name,description\n1,Kettle,It boils a litre in a minute.\n2,Mug,It holds a third of a litre.\n",
        "App,Category,Rating,Reviews,Last Updated\nNotes,Tools,4.1,159,2018-01-17\n",
        "book_id,title,author,price,description\n1,Tides,Ida Marsh,9,A long tale of the sea and its folk.\n",
    ],
)
def test_a_list_of_items_is_not_reviews(content, file):
    with pytest.raises(SaywhyError, match="is a list of items, not of reviews; give it with --items"):
        read_reviews(file(content))


@pytest.mark.parametrize(
    "content",
    [
        "item,price,text\na,9,Fine\nb,7,Good\n",
        "item,price,user,rating\na,9,al,4\nb,7,bo,5\n",
        "item,price,rating\na,9,4\na,9,5\n",
    ],
)
def test_reviews_may_carry_their_items_facts(content, file):
    assert len(read_reviews(file(content))) == 2


def test_a_product_review_is_no_product_and_a_customer_review_no_customer(file):
    content = "product_review_id,product_name,customer_review,customer\nr1,Kettle,Fine,al\n"
    rows = read_reviews(file(content)).collect().select("review", "item", "text", "user").rows()
    assert rows == [("r1", "Kettle", "Fine", "al")]


def test_the_report_says_that_orders_stand_for_items(file):
    assert "each order is an item" in read_reviews(file("order_id,review_score\no1,5\no2,4\n")).report[0]


def test_an_empty_column_never_wins(file, monkeypatch):
    monkeypatch.setattr("saywhy.data.formats.table.SETTINGS.batch_rows", 1)
    path = file("item,text,body,rating,stars,user\na,,Fine,,4,\nb,,Good,,5,al\n")
    rows = read_reviews(path).collect().select("text", "rating", "user").rows()
    assert rows == [("Fine", 4, None), ("Good", 5, "al")]


def test_an_items_average_is_not_the_rating(file):
    path = file("item,text,rating,stars\na,Fine,4.2,4\na,Good,4.2,5\nb,Poor,3.1,1\nb,Fair,3.1,3\n")
    assert read_reviews(path).table["rating"].to_list() == [4, 5, 1, 3]


def test_relative_dates_are_no_time_and_the_report_says_so(file):
    reviews = read_reviews(file("item,text,date\na,Fine,2 months ago\nb,Good,il y a un an\n"))
    assert "no user or rating or time; not used: 'date'" in reviews.report[0]


def test_one_products_reviews_are_named_after_their_file(file):
    content = "userName,content,score,shelf\nIda,Fine,5,top\nTom,Good,4,top\n"
    paths = [file(content, "a/kettle.csv"), file(content, "b/kettle.csv")]
    assert read_reviews(paths).table["item"].to_list() == ["kettle"] * 2 + ["b/kettle"] * 2
    with pytest.raises(SaywhyError, match="no item column"):
        read_reviews(pl.read_csv(paths[0]))


@pytest.mark.parametrize("batch_rows", [8, 1_000])
def test_a_column_that_could_name_items_stops_that(batch_rows, file, monkeypatch):
    monkeypatch.setattr("saywhy.data.formats.table.SETTINGS.batch_rows", batch_rows)
    path = file("content,variety\nFine,Gouda\nGood,Gouda\nPoor,Brie\nFair,Brie\n", "cheese.csv")
    with pytest.raises(SaywhyError, match="'variety' could name items"):
        read_reviews(path)
    assert set(read_reviews(path, {"item": ""}).table["item"]) == {"cheese"}


@pytest.mark.parametrize(
    ("shop", "column"),
    [("store_id", "entity_pk_value"), ("store_name", "store_address"), ("lang", "video_id")],
)
def test_items_are_not_lumped_into_one(shop, column, file):
    path = file(f"text,{shop},{column}\nFine,x,a\nGood,x,a\nPoor,x,b\nFair,x,b\n")
    with pytest.raises(SaywhyError, match=f"'{column}' could name items"):
        read_reviews(path)


def test_rows_that_differ_in_an_unused_column_are_not_copies(file):
    reviews = read_reviews(file("item,text,table\na,Good,1\na,Good,2\na,Good,3\na,Good,1\n"))
    assert reviews.table["review"].str.len_chars().to_list() == [16] * 3
    assert reviews.table["review"].n_unique() == 3


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (
            "user_id:token\titem_id:token\trating:float\ttimestamp:float\n1\t10\t3\t900000000\n2\t11\t4\t900000060\n",
            {},
        ),
        ("userId,movieId,rating,timestamp\n1,10,3.0,900000000\n2,11,4.0,900000060\n", {}),
        ("1\t10\t3\t900000000\n2\t11\t4\t900000060\n", {}),
        ("1::10::3::900000000\n2::11::4::900000060\n", {}),
        ("3,10,1,900000000\n4,11,2,900000060\n", {"user": "3", "item": "2", "rating": "1", "time": "4"}),
    ],
)
def test_ratings_alone_are_read_with_a_notice(content, columns, file):
    reviews = read_reviews(file(content, "ratings"), columns)
    assert reviews.table.select("user", "item", "rating").rows() == [("1", "10", 3), ("2", "11", 4)]
    assert reviews.table["time"][0] == datetime(1998, 7, 9, 16)
    assert "no text" in reviews.report[0]
    films = file("10::Paper Tides (1995)::Drama\n11::Salt: A Clock (1990)::Comedy\n", "movies.dat")
    assert read_catalog(films, reviews).names == ["Paper Tides (1995)", "Salt: A Clock (1990)"]


def test_other_files_with_no_header_are_refused(file):
    with pytest.raises(SaywhyError, match=r"has no header.*--column item=2"):
        read_reviews(file("A1X,B07,5.0,1400000000\nA2Y,B08,4.0,1400000000\n"))


def test_one_rating_throughout_marks_events(file):
    path = file("user,item,rating\nal,a,1\nbo,a,1\n")
    assert read_reviews(path).table["rating"].to_list() == [None, None]
    assert read_reviews(path, scale="1-5").table["rating"].to_list() == [1, 1]


def test_an_update_of_ones_is_events_for_a_model_with_no_ratings_and_in_doubt_for_others(file):
    def ratings(value, scale=(1, 5), is_rated=True):
        path = file(f"user,item,rating\nal,a,{value}\nbo,a,{value}\n")
        return read_reviews(path, model=ModelRatings(scale, is_rated)).table["rating"].to_list()

    assert ratings(1, is_rated=False) == [None, None]
    assert ratings(1, scale=(0, 1)) == ratings(10, scale=(1, 10)) == [5, 5]
    with pytest.raises(SaywhyError, match=r"is 1; give it with --events .* or pass --scale 1-5"):
        ratings(1)


def test_a_model_fitted_on_ones_takes_more_of_them_as_events(file, tmp_path):
    path = file("user,item,rating\nal,a,1\nbo,a,1\n")
    model = saywhy.fit(path, method="popular", miner="paper", domain="hotel", out=tmp_path / "model")
    assert model.add_reviews(file("user,item,rating\ncy,a,1\n", "more.csv")).added == 1
    assert model.recommend()[0].rating is None
    model.add_reviews(file("user,item,rating\ndi,a,1\ned,a,1\n", "stars.csv"), scale="1-5")
    assert model.recommend()[0].rating == 1
    with pytest.raises(SaywhyError, match="every rating"):
        model.add_reviews(path)


@pytest.mark.parametrize(
    ("role", "cells", "expected"),
    [
        ("rating", ["Like", "5", "4", "1"], [None, 5, 4, 1]),
        ("rating", ["Superb", "5", "4", "1"], [None, 5, 4, 1]),
        ("rating", ["10/10", "5", "4", "1"], [5, 5, 4, 1]),
        ("rating", ["4/5", "10/10", "1/10", "10"], [4, 5, 1, 5]),
        ("time", ["0", "45335", "45336"], [None, datetime(2024, 2, 13), datetime(2024, 2, 14)]),
        ("time", ["soon", "2024-02-13", "2024-02-14"], [None, datetime(2024, 2, 13), datetime(2024, 2, 14)]),
    ],
)
def test_one_odd_cell_does_not_change_the_others(role, cells, expected, file):
    reviews = read_reviews(
        file(f"item,text,{role}\n" + "".join(f"{n},Fine,{c}\n" for n, c in enumerate(cells)))
    )
    assert reviews.table[role].to_list() == expected
    assert any(f"no {role}, for" in line and "line 2" in line for line in reviews.report) == (
        None in expected
    )


def test_rows_that_review_no_product_are_left_out(file):
    content = """product_id,body,rating,comment_parent
a,Fine,5,0
a,Thank you,,1
yotpo_site_reviews,Fast,5,0
judgeme-shop-reviews,Quick,5,0
b,,0,0
"""
    assert read_reviews(file(content)).collect()["text"].to_list() == ["Fine"]


def test_a_closed_business_is_not_available():
    items = [{"business_id": "a", "is_open": 0}, {"business_id": "b", "is_open": 1}]
    catalog = read_catalog(items, read_reviews([{"item": "a", "text": "Fine"}]))
    assert catalog.table["available"].to_list() == [False, True]


@pytest.mark.parametrize("wrap", [list, lambda reviews: {"city": "Oslo", "reviews": reviews}])
def test_lists_side_by_side_are_all_read(wrap, file):
    path = file(json.dumps({name: wrap([{"text": "Fine"}]) for name in ("Inn", "Lodge")}), "a.json")
    with pytest.raises(SaywhyError, match="'key' could name items"):
        read_reviews(path)
    assert read_reviews(path, {"item": "key"}).table["item"].to_list() == ["Inn", "Lodge"]


def test_items_under_any_key_may_hold_reviews(file):
    hotels = [{"id": name, "rating": 4.2, "avis": [{"texte": "Bien", "note": 3}]} for name in "ab"]
    reviews = read_reviews(path := file(json.dumps({"count": 2, "hotels": hotels}), "a.json"))
    assert reviews.table.select("item", "rating").rows() == [("a", 3), ("b", 3)]
    assert read_catalog(path, reviews).table["rating"].to_list() == [4.2, 4.2]


def test_a_reviews_own_lists_are_not_reviews(file):
    inner = [{"author": "Bo", "text": "I agree with this", "date": "2024-01-01"}] * 2
    review = {
        "sku": "a",
        "author": "Al",
        "body": "Fine",
        "date": "2024-01-01",
        "comments": inner,
        "replies": inner,
    }
    assert read_reviews(file(json.dumps(review), "a.json")).collect()["text"].to_list() == ["Fine"]
