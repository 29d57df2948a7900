import logging

import polars as pl
import pytest

from saywhy.data import read_catalog, read_items, read_reviews
from saywhy.errors import SaywhyError

REVIEWS = read_reviews([{"item": item, "text": "Fine"} for item in ("7", "007", "b")])


def test_the_catalogue_has_listed_and_reviewed_items_in_order(file):
    path = file(
        "Our hotels\n\nHotel ID;Title;CITY;Price;Available;E-mail\n"
        "z;Zed;Oslo;99,5;no;z@example.com\n7;Inn;;1.200,00;Yes;\n"
    )
    assert read_catalog(path, REVIEWS).table.to_dict(as_series=False) == {
        "item": ["007", "7", "b", "z"],
        "name": [None, "Inn", None, "Zed"],
        "city": [None, None, None, "Oslo"],
        "price": [None, 1200, None, 99.5],
        "available": [None, True, None, False],
    }


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("size", [1, None], [1.0, None]),
        ("size", ["1.5", "n/a"], [1.5, None]),
        ("size", ["1,234.5", "-2"], [1234.5, -2]),
        ("price", ["$1,299", "$5"], [1299, 5]),
        ("price", ["12,50 €", "7 €"], [12.5, 7]),
        ("price", ["1,299", "5"], [1299, 5]),
        ("cost", ["450", "1,200", "Unavailable"], [450, 1200, None]),
        ("cost", ["9.99", "from 14.99", "20"], [9.99, None, 20]),
        ("cost", ["1,20,000", "0,125", "800"], [120000, None, 800]),
        ("size", ["8", "9", "L", "XL", "10"], ["8", "9", "L", "XL", "10"]),
        ("code", ["007", "8", "9"], ["007", "8", "9"]),
        ("price", ["$5", "€5"], ["$5", "€5"]),
        ("price", ["$$", "$"], ["$$", "$"]),
        ("code", ["007", "7"], ["007", "7"]),
        ("code", [9148955329465708066, 7], ["9148955329465708066", "7"]),
        ("postal_code", [93101, 37201], ["93101", "37201"]),
        ("paid", [1, 0], [1.0, 0.0]),
        ("pool", ["True", "false"], [True, False]),
        ("country", ["NO", "NA"], ["NO", "NA"]),
        ("categories", ["Bars, Fish & Chips", None], [["Bars", "Fish & Chips"], None]),
        ("amenities", ['["Wifi", "Caf\\u00e9, bar"]', "[]", None], [["Wifi", "Café, bar"], [], None]),
        ("moods", ["['Calm', \"Kid's\"]"], [["Calm", "Kid's"]]),
        ("path", [[["A", "B"], ["C"]], "D"], [["A", "B", "C"], ["D"]]),
        ("name", [1984, 2001], ["1984", "2001"]),
        ("available", ["In stock", 0], [True, False]),
    ],
)
def test_attributes_get_the_type_that_they_spell(name, values, expected):
    items = read_items([{"item": n, name: value} for n, value in enumerate(values)])
    assert items[name].to_list() == expected
    assert items[name].dtype in (pl.String, pl.Float64, pl.Boolean, pl.List(pl.String))
    assert read_items(items).equals(items)


def test_nested_attributes_become_columns():
    record = {"item": "a", "has": {"pool": True}}
    for source in [record], pl.DataFrame([record]):
        assert read_items(source).to_dicts() == [{"item": "a", "name": None, "has.pool": True}]


def test_types_may_differ_between_batches(monkeypatch):
    monkeypatch.setattr("saywhy.data.formats.table.SETTINGS.batch_rows", 1)
    items = read_items(
        [{"item": 1, "price": 2.5, "kind": "a"}, {"item": 2, "price": "3", "kind": ["b"]}, {"item": 3}]
    )
    assert items.drop("name").rows() == [("1", 2.5, ["a"]), ("2", 3.0, ["b"]), ("3", None, None)]


def test_rows_of_one_item_are_merged(caplog):
    caplog.set_level(logging.INFO)
    items = read_items([{"Handle": "a", "Title": "Mug"}, {"Handle": "a", "Title": "Cup", "Price": 4}])
    assert items.rows() == [("a", "Mug", 4)]
    assert "repeat a listed item: 1" in caplog.text


@pytest.mark.parametrize("column", ["product_id", "our key"])
def test_the_id_column_is_the_one_that_joins(column):
    other = {"handle": ["inn", "lodge"]} if column == "product_id" else {}
    items = pl.DataFrame({**other, "name": ["Inn", "Lodge"], column: ["7", "b"]})
    assert read_catalog(items, REVIEWS).names == ["007", "Inn", "Lodge"]


def test_ids_that_hardly_join_get_a_notice(caplog):
    caplog.set_level(logging.INFO)
    read_catalog([{"item": "7"}], REVIEWS)
    assert not caplog.text
    read_catalog([{"item": "x"}, {"item": "y"}], REVIEWS)
    assert "Only 0 of the 3 reviewed items" in caplog.text


def test_the_list_comes_before_what_reviews_say():
    reviews = read_reviews([{"item": i, "text": "Fine", "product_name": "Old", "price": "$$"} for i in "ab"])
    catalog = read_catalog([{"item": "a", "name": "New", "price": 5}], reviews)
    assert catalog.table.rows() == [("a", "New", 5), ("b", "Old", None)]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"name": "Inn"}], "no item column"),
        ([{"item": None, "name": "Inn"}], "with no id"),
        (
            [{"item": "a"}, {"item": "b", "available": "soon"}],
            "record 2: available is true or false, not 'soon'",
        ),
        (pl.DataFrame({"item": []}), "no rows"),
    ],
)
def test_bad_items(records, message):
    with pytest.raises(SaywhyError, match=message):
        read_items(records)


def test_a_spreadsheets_total_is_no_item_and_accents_have_one_form(file):
    items = read_items(file("item,city,price\na,Zu\u0308rich,2\nb,Zürich,3\nTotal,,5\n"))
    assert items["city"].to_list() == ["Zürich", "Zürich"]


def test_a_columns_name_is_never_a_pattern():
    frame = pl.DataFrame({"item": ["a"], "^x$": [{"*": 1}], "*": [2]})
    assert read_items(frame).to_dicts() == [{"item": "a", "name": None, "^x$.*": 1, "[*]": 2}]


@pytest.mark.parametrize("footer", ["Exported on 1 May", "\n(2 rows),,\n,,\nSource: head office", "```"])
def test_notes_below_the_table_are_no_items(footer, file, caplog):
    caplog.set_level(logging.INFO)
    items = read_items(file(f"item,name,price\na,Inn,5\nb,,\n{footer}\n"))
    assert items.rows() == [("a", "Inn", 5), ("b", None, None)]
    assert "notes below the table" in caplog.text


@pytest.mark.parametrize("table", ["item,price\nOld Mill,5\nElm Lodge,", "item\nOld Mill\nElm Lodge"])
def test_a_markdown_fence_is_no_item_among_ids_with_spaces(table, file):
    assert read_items(file(f"```csv\n{table}\n```\n"))["item"].to_list() == ["Old Mill", "Elm Lodge"]


def test_a_separator_at_the_end_of_each_line_is_no_field(file):
    assert read_items(file("item,price,\na,5,\nb,6,\n")).columns == ["item", "name", "price"]


def test_an_id_with_spaces_is_an_item_among_its_like_or_outside_a_grid(file):
    assert read_items(file("item,price\nOld Mill,5\nElm Lodge\n"))["item"].to_list() == [
        "Old Mill",
        "Elm Lodge",
    ]
    assert len(read_items([{"item": "a", "price": 5}, {"item": "Elm Lodge"}])) == 2
