import pytest

from saywhy.text.forms import Forms, WordRows


@pytest.mark.parametrize("others", [0, 50])
def test_a_lookup_gives_the_same_from_a_short_table_and_a_long_one(others):
    table = {"c": 3, "absent": 9, "a": 1} | {f"word{number}": 7 for number in range(others)}
    assert Forms("abcdefgh").lookup(table).tolist() == [1, 0, 3, 0, 0, 0, 0, 0]


def test_word_rows_are_places_in_the_list():
    listed = ["", "he", *(f"w{number}" for number in range(1, 2_000, 3))]
    forms = Forms(
        ["\u6568", "he", *(f"w{number}" for number in range(2_000))]
    )  # The first has the bytes of "he".
    assert WordRows(listed).of(forms).tolist() == [listed.index(w) if w in listed else 0 for w in forms]
