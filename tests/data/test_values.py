"""Ratings, dates and ids."""

from datetime import date, datetime
from decimal import Decimal
from hashlib import sha256

import numpy as np
import polars as pl
import pytest

from saywhy.data import as_id, read_reviews
from saywhy.data.ids import hexadecimal
from saywhy.errors import SaywhyError


def read(column, values, **options):
    return read_reviews([{"item": n, "text": "Fine", column: v} for n, v in enumerate(values)], **options)


@pytest.mark.parametrize(
    ("values", "scale", "stars"),
    [
        ([1, 3, 5, None], (1, 5), [1, 3, 5, None]),
        ([1], (1, 5), [1]),
        ([0.5, 3.7], (0.5, 5), [0.5, 3.7]),
        ([0, 4], (1, 5), [None, 4]),
        (["4,5", " ４ ", "4e0", "n/a", "3 stars"], (1, 5), [4.5, 4, 4, None, 3]),
        (["4/5", "4.0 out of 5 stars", "★★☆☆☆", "10/10", "3 of 5 bubbles"], (1, 5), [4, 4, 2, 5, 3]),
        ([1, 5.5, 10], (1, 10), [1, 3, 5]),
        ([0, 7.5, 10], (0, 10), [1, 4, 5]),
        (["1/10", "4/10"], (1, 10), [1, 1 + 4 / 3]),
        ([0, 75, 100], (0, 100), [1, 4, 5]),
        (["5%", "10 %"], (0, 100), [1.2, 1.4]),
        ([True, False], (0, 1), [5, 1]),
        ([1, 0], (0, 1), [5, 1]),
        ([1, -1], (-1, 1), [5, 1]),
        (["Recommended", "Not Recommended", "👍", "thumbs_down"], (0, 1), [5, 1, 5, 1]),
    ],
)
def test_the_scale_is_found(values, scale, stars):
    reviews = read("rating", values)
    assert reviews.scale == scale
    assert reviews.table["rating"].to_list() == pytest.approx(stars)
    assert reviews.report[1].startswith("Ratings")


def test_ones_under_a_name_for_thumbs_are_thumbs_up():
    assert read("voted_up", [1, 1]).table["rating"].to_list() == [5, 5]


@pytest.mark.parametrize(
    ("scale", "values", "stars"),
    [
        ("1-10", [1, 4], [1, 1 + 4 / 3]),
        ((0, 20), [15], [4]),
        ("-2 to 2", [0], [3]),
        ("0-5", [0, 4], [0.5, 4]),
        ("thumbs", [1], [5]),
        ((1, 10), ["4/5", True], [4, 5]),
    ],
)
def test_a_given_scale_is_not_guessed(scale, values, stars):
    assert read("rating", values, scale=scale).table["rating"].to_list() == pytest.approx(stars)


@pytest.mark.parametrize(
    ("values", "scale", "message"),
    [
        ([4, 5, 3, 5, 7], None, "record 5: the rating '7' leaves the scale in doubt"),
        ([4, 5, 3, 5, 55], None, "record 5: .* in doubt"),
        ([12, 15, 20], None, "in doubt"),
        ([250, 900], None, "in doubt"),
        ([4, -3], None, "record 2: .* outside the scale 1 to 5"),
        (["6/5"], None, "outside the scale"),
        ([4, "good"], None, "record 2: 'good' is not a rating"),
        ([float("inf")], None, "not a rating"),
        ([8], (1, 5), "outside the scale 1 to 5"),
        ([0], (1, 5), "outside the scale"),
        ([4], "5-1", "such as 1-10"),
        ([4], "15", "such as 1-10"),
    ],
)
def test_a_doubtful_rating_stops_the_reading(values, scale, message):
    with pytest.raises(SaywhyError, match=message):
        read("rating", values, scale=scale)


def test_files_share_a_scale_only_if_they_come_from_one_system():
    def source(column, values):
        return pl.DataFrame({"item": column, "text": [str(n) for n in range(len(values))], column: values})

    tens = source("rating", [10] * 20)
    assert read_reviews([tens, source("rating", [4])]).table["rating"][-1] == pytest.approx(1 + 4 / 3)
    assert read_reviews([tens, source("stars", [4])]).table["rating"][-1] == 4
    with pytest.raises(SaywhyError, match="stop at 4"):
        read_reviews([tens, source("rating", [4] * 20)])


MIDNIGHT = [
    *(date(2024, 2, 13), "2024-02-13", "2024/2/13", "13/02/2024", "2/13/24", "13.2.2024", "02 13, 2024"),
    *("February 13, 2024", "13th Feb 2024", "13-Feb-24", "Tuesday, 13 February 2024", 20240213, 45335),
    *(1707782400, "1707782400.0", 1707782400_000, 1707782400_000_000, 1707782400_000_000_000),
]
MIDNIGHT += [2460353.5, "13 février 2024", "mar. 13 févr. 2024", "13. Februar 2024", "13 de febrero de 2024"]
MIDNIGHT += [
    "13 de fev. de 2024",
    "13 febbraio 2024",
    "13 februari 2024",
    "Reviewed in Peru on February 13, 2024",
]
AFTERNOON = [
    *("20240213T163000+0100", "20240213T1030-05", "13 février 2024 à 15h30", "13. Feb. 2024 um 15:30 Uhr"),
    *("2024-02-13T15:30:00Z", "2024-02-13 15:30:00 UTC", "2024-02-13T17:00:00.000+01:30", "13.02.2024 15:30"),
    *("2/13/2024 3:30 PM", "Feb 13, 2024 at 10:30 a.m. EST", "Tue, 13 Feb 2024 07:30:00 -0800"),
    *("Tue Feb 13 15:30:00 +0000 2024", "2024-02-14 00:30:00+09", 45335 + 15.5 / 24, "20240213T153000"),
]


@pytest.mark.parametrize("value", MIDNIGHT + AFTERNOON)
def test_dates_in_the_usual_spellings(value):
    expected = datetime(2024, 2, 13) if value in MIDNIGHT else datetime(2024, 2, 13, 15, 30)
    assert read("time", [value, None, "N/A"]).table["time"].to_list() == [expected, None, None]


@pytest.mark.parametrize(
    ("values", "dates", "first"),
    [
        (["01/02/2024", "13/02/2024"], None, date(2024, 2, 1)),
        (["01/02/2024", "02/13/2024"], None, date(2024, 1, 2)),
        (["01/02/2024"], "day-first", date(2024, 2, 1)),
        (["01/02/2024"], "month-first", date(2024, 1, 2)),
        (["01.02.2024"], None, date(2024, 2, 1)),
        (["2024/01/02"], "day-first", date(2024, 1, 2)),
        (["02/02/2024"], None, date(2024, 2, 2)),
        (["March 2012"], None, date(2012, 3, 1)),
        (["1er août 2012"], None, date(2012, 8, 1)),
        (["3 juil. 12"], None, date(2012, 7, 3)),
        (["März 2012"], None, date(2012, 3, 1)),
        ([2012], None, date(2012, 1, 1)),
    ],
)
def test_the_column_or_the_user_says_whether_the_day_is_first(values, dates, first):
    assert read("time", values, dates=dates).table["time"][0].date() == first


@pytest.mark.parametrize(
    ("values", "dates", "message"),
    [
        (["2024-01-01", "01/02/2024"], None, "record 2: '01/02/2024' may have .* --dates day-first"),
        (["13/02/2024", "02/13/2024"], None, "record 2: .* has the month first, but"),
        (["02/13/2024"], "day-first", "not a date"),
        (["24-01-02"], None, "may have the year first"),
        (["2024-02-30"], None, "not a date"),
        (["March 3"], None, "not a date"),
        (["some day"], None, "not a date.* --column time="),
        (["2024-01-01"], "american", "day-first or month-first"),
    ],
)
def test_a_doubtful_date_stops_the_reading(values, dates, message):
    with pytest.raises(SaywhyError, match=message):
        read("time", values, dates=dates)


def test_an_id_given_as_a_number_finds_its_text():
    assert {as_id(v) for v in (7, 7.0, np.int8(7), np.float32(7), Decimal(7), "7", " 7 ")} == {"7"}
    ids = ["007", "7.0", "NA", "null", "a/b", "9148955329465708066", "1e5"]
    assert [as_id(value) for value in ids] == ids == read("user", ids).table["user"].to_list()
    assert as_id(9148955329465708066) == "9148955329465708066"


def test_placeholders_are_no_user():
    reviews = read("user", ["A TripAdvisor Member", "ANONYMOUS", "Amazon Customer", "", "Anonymous Al"])
    assert reviews.table["user"].to_list() == [None, None, None, None, "Anonymous Al"]
    assert (
        'Kept with no user, for a name such as "Anonymous": 3, such as the list, record 1' in reviews.report
    )


def test_a_reviews_id_follows_its_recipe():
    """Erasure and resending rely on ids, so the recipe must never change."""

    def mix(z, number):
        z = (z + number) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    words = int.from_bytes(sha256("2,1,0,0,5,u1,a,,,Café".encode()).digest()[:8])
    record = {"user": "u1", "item": "a", "text": "Café", "rating": 4.5, "time": 1707782400}
    assert read_reviews([record]).table["review"][0] == f"{mix(mix(words, 4500), 1707782400):016x}"


def test_hashes_with_zero_bytes_keep_their_digits():
    hashes = [0, 1, 0xAB00CD0000000000, 0x00AB00CD00EF0001]
    assert hexadecimal(np.array(hashes, np.uint64)).to_list() == [f"{h:016x}" for h in hashes]


def test_twelve_am_is_midnight_and_twelve_pm_is_noon():
    times = read("time", ["2/13/2024 12:05 AM", "2/13/2024 12:05 PM"]).table["time"]
    assert times.dt.to_string("%d %H:%M").to_list() == ["13 00:05", "13 12:05"]
