import polars as pl
import pytest

from saywhy import SaywhyError
from saywhy.data import Catalog
from saywhy.ranking.filters import Filters

TABLE = pl.DataFrame(
    {
        "item": ["a", "A", "c", "d", "e"],
        "name": [None, "x", "y", "z", "w"],
        "city": ["Berlin", "Washington, DC", "Kiel", None, "Berlin"],
        "price": [100.0, 150.0, 200.0, None, 50.0],
        "tags": [["Spa", "Pool"], ["Pool"], [], None, ["Spa"]],
        "available": [True, None, True, True, False],
    }
)


def allowed(where):
    return "".join(TABLE["item"].filter(Filters(Catalog(TABLE)).allowed(where)[0]))


@pytest.mark.parametrize(
    ("where", "items"),
    [
        (None, "aAcd"),
        ("city=Berlin", "a"),
        ("City = berlin", "a"),
        ("city=Washington, DC", "A"),
        (["city=Berlin", "city=Kiel"], "ac"),
        ({"city": ["Berlin", "Kiel"], "price>": 100}, "c"),
        ({"city": None}, "aAcd"),
        ("city!=Berlin", "Acd"),
        ("price<=150", "aA"),
        ("price>100;price<200", "A"),
        ("city=Washington, DC,price=150", "A"),
        ({"price": 200}, "c"),
        ("tags=pool", "aA"),
        ("item=A", "A"),
        ("available=yes", "acd"),
    ],
)
def test_conditions(where, items):
    assert allowed(where) == items


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("town=Berlin", "choose from item, name, city, price"),
        ("Berlin", "write it like"),
        ("price<cheap", "not one"),
        ("city<3", "does not hold numbers"),
        ("available=maybe", "true or false"),
        ({"city": []}, "lists no value"),
        (["price>1"] * 1001, "limit"),
    ],
)
def test_a_wrong_condition_names_its_fault(where, message):
    with pytest.raises(SaywhyError, match=message):
        allowed(where)


def test_a_value_that_no_item_has_gets_a_suggestion():
    _, notices = Filters(Catalog(TABLE)).allowed("city=Washington")
    assert notices == ("No item has city=Washington. Did you mean Washington, DC?",)
