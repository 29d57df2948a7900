"""Well-known exports: invented rows under their headers, and the real files where they are at hand."""

from datetime import datetime
from pathlib import Path

import pytest

import saywhy
from saywhy.data import read_catalog, read_reviews
from saywhy.errors import SaywhyError

FORMATS = Path(__file__).parents[3] / "shared" / "formats"
DAY = datetime(2020, 5, 17)

EXPORTS = {
    "amazon-2014": '{"reviewerID": "u", "asin": "i", "reviewerName": "Al", "summary": "Hi",'
    ' "reviewText": "Works well", "overall": 4.0, "unixReviewTime": 1589673600, "reviewTime": "05 17, 2020"}',
    "amazon-2023": '{"rating": 4.0, "title": "Hi", "text": "Works well", "images": [{"url": "x"}],'
    ' "asin": "v", "parent_asin": "i", "user_id": "u", "timestamp": 1589673600000}',
    "yelp": "business_id,date,review_id,stars,text,type,user_id,cool\ni,2020-05-17,r,4,Works well,review,u,9",
    "shopify": "product_handle,state,rating,title,author,email,location,body,reply,created_at,replied_at\n"
    "i,published,4,Hi,Al,u,Oslo,Works well,Thanks,2020-05-17 00:00:00 UTC,\n"
    "i,unpublished,1,Hi,Al,v,Oslo,Buy pills,,2020-05-17 00:00:00 UTC,",
    "judgeme": "title,body,rating,review_date,curated,reviewer_name,reviewer_email,product_id,product_handle,"
    "ip_address\nHi,Works well,4,2020-05-17,ok,Al,u,12,i,192.0.2.1\n"
    "Hi,Buy pills,1,2020-05-17,spam,Al,v,12,i,",
    "yotpo": "Review ID,Review Creation Date,Review Status,Review Score,Review Title,Review Content,"
    "Comment Content,Reviewer Display Name,Reviewer Email,Product ID,Product Handle\n"
    "1,2020-05-17,Published,4,Hi,Works well,Thanks,Al,u,i,\n2,2020-05-17,Rejected,1,Hi,Buy pills,,Al,v,i,",
    "datafiniti": "id,dateAdded,city,name,reviews.date,reviews.rating,reviews.text,reviews.username\n"
    "i,2001-01-01T00:00:00Z,Oslo,The Inn,2020-05-17T00:00:00.000Z,4,Works well,u",
    "tripadvisor": '{"Reviews": [{"Ratings": {"Value": "1", "Overall": "4.0"}, "Author": "u",'
    ' "ReviewID": "r",'
    ' "Content": "Works well", "Date": "May 17, 2020"}], "HotelInfo": {"Name": "The Inn", "HotelID": "i"}}',
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_options(name, file):
    reviews = read_reviews(file(EXPORTS[name], name))
    rows = reviews.collect().select("user", "item", "rating", "time", "text").rows()
    assert rows == [("u", "i", 4, DAY, "Works well")]
    assert read_catalog(None, reviews).names == ["The Inn" if name in ("datafiniti", "tripadvisor") else "i"]


def test_booking_has_two_texts_trip_tags_and_no_user(file):
    content = """Review_Date,Average_Score,Hotel_Name,Negative_Review,Positive_Review,Reviewer_Score,Tags
5/17/2020,7.1,The Inn, Thin walls , Kind staff ,10,"[' Leisure trip ', ' Couple ', ' Family Room ']"
5/1/2020,7.1,The Inn,No Negative, Quiet,5.5,"[' Business trip ', ' Solo traveler ']"
"""
    rows = read_reviews(file(content)).collect().select("user", "item", "rating", "context", "text").rows()
    assert rows == [
        (None, "The Inn", 5, "Couple", " Kind staff \n\n Thin walls "),
        (None, "The Inn", 3, "Business trip, Solo traveler", " Quiet"),
    ]


def test_columns_can_be_chosen_or_switched_off(file):
    path = file("Export\nding,wer,email,Was Gesagt,text,state\n1,Al,a@example.com,Gut so,no,spam\n")
    reviews = read_reviews(path, {"item": "ding", "user": "wer", "text": "was gesagt", "status": ""})
    assert reviews.collect().select("item", "user", "text").rows() == [("1", "Al", "Gut so")]
    assert "item=ding, user=wer, text=Was Gesagt; no rating or time" in reviews.report[0]
    with pytest.raises(SaywhyError, match="no column 'who' for the user"):
        read_reviews(path, {"item": "ding", "user": "who"})
    with pytest.raises(SaywhyError, match="unknown column role 'person'"):
        read_reviews(path, {"person": "wer"})


def test_review_is_an_id_or_the_text_as_its_values_show():
    assert read_reviews([{"item": "a", "review": "Very good"}]).collect()["text"][0] == "Very good"
    for record in {"review": "r1", "rating": 5}, {"review": "r 1", "text": None, "rating": 5}:
        rows = read_reviews([{"item": "a", **record}]).collect().select("review", "text").rows()
        assert rows == [(record["review"], None)]


def test_an_id_column_that_repeats_is_not_the_reviews():
    records = [{"id": 1, "hotel": "Inn", "user": "u", "text": f"Visit {n}"} for n in range(12)]
    assert len(read_reviews(records)) == 12


def test_a_misspelled_key_does_not_lose_the_text():
    with pytest.raises(SaywhyError, match="no text column"):
        read_reviews([{"item": "a", "rating": 5, "txet": "Very good"}])


def test_a_model_stores_only_the_columns_in_use(file, tmp_path):
    content = """user_id,item,text,email,ip_address,name,city,product_title
1,a,Good,al@example.com,192.0.2.1,Al Smith,Oslo,Kettle
2,a,Poor,bo@example.com,192.0.2.2,Bo Jones,Rome,Kettle
"""
    saywhy.fit(file(content), method="popular").save(folder := tmp_path / "model")
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"Kettle" in stored
    assert not any(secret in stored for secret in (b"example.com", b"192.0.2", b"Smith", b"Oslo"))


def test_a_bare_name_is_the_items_only_if_its_reviews_agree():
    def names(*rows):
        reviews = read_reviews(
            [{"item": i, "name": name, "text": str(n)} for n, (i, name) in enumerate(rows)]
        )
        return read_catalog(None, reviews).names

    assert names(("a", "Inn"), ("a", "Inn"), ("b", "Lodge")) == ["Inn", "Lodge"]
    assert names(("a", "Al"), ("a", "Bo")) == ["a"]
    assert names(("a", "Al"), ("b", "Bo")) == ["a", "b"]


@pytest.mark.skipif(not FORMATS.is_dir(), reason="needs ../shared")
@pytest.mark.parametrize(
    ("name", "items", "count", "named", "top"),
    [
        ("amazon-2014.json", "amazon-2014-meta.json", 40, 4, 5),
        ("amazon-2018.json", None, 40, 0, 5),
        ("amazon-2023.jsonl", "amazon-2023-meta.jsonl", 10, 6, 5),
        ("booking-515k.csv", None, 40, 0, 10),
        ("datafiniti-hotels.csv", None, 40, 14, 5),
        ("datafiniti-hotels.csv", "datafiniti-hotels.csv", 40, 14, 5),
        ("judgeme.csv", None, 5, 0, 5),
        ("shopify.csv", None, 5, 0, 5),
        ("tripadvisor-lara.json", None, 40, 1, 5),
        ("tripadvisor-lara.json", "tripadvisor-lara.json", 40, 1, 5),
        ("yelp-2013.csv", None, 40, 0, 5),
        ("yelp-review.json", "yelp-business.json", 40, 5, 5),
        ("yotpo.csv", None, 5, 0, 5),
    ],
)
def test_real_exports(name, items, count, named, top):
    reviews = read_reviews(FORMATS / name)
    catalog = read_catalog(items and FORMATS / items, reviews)
    assert (len(reviews), reviews.scale[1]) == (count, top)
    assert reviews.table["rating"].count() == reviews.table["time"].count() == count
    assert (
        catalog.table.filter(catalog.table["item"].is_in(reviews.table["item"].implode()))["name"].count()
        == named
    )
