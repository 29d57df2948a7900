import pytest

from saywhy.text.forms import Forms


@pytest.mark.parametrize("others", [0, 50])
def test_a_lookup_gives_the_same_from_a_short_table_and_a_long_one(others):
    table = {"c": 3, "absent": 9, "a": 1} | {f"word{number}": 7 for number in range(others)}
    assert Forms("abcdefgh").lookup(table).tolist() == [1, 0, 3, 0, 0, 0, 0, 0]
