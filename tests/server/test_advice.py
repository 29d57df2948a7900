import pytest

from saywhy.server.advice import without_flags


@pytest.mark.parametrize("time", ["soon", "01/02/2024", "01/02/03"])
def test_an_error_names_the_field_and_no_flag(writer, time):
    reviews = [{"item": "h1", "text": "Fine.", "time": time}]
    for answer in writer.post("/reviews", json=reviews), writer.post("/recommend", json={"reviews": reviews}):
        assert answer.status_code == 400
        assert "write the field time as 2026-05-31" in answer.json()["detail"]
        assert "--" not in answer.json()["detail"]


def test_only_the_advice_is_reworded():
    assert without_flags("it has no text column; name it with --column text=NAME. It has a, b") == (
        "it has no text column; name the fields item, user, rating, text, title, time, context and review. "
        "It has a, b"
    )
    assert without_flags("unknown item 'a; b --scale'") == "unknown item 'a; b --scale'"


def test_a_batch_with_reasons_has_a_limit(reader):
    answer = reader.post("/recommend/batch", json={"queries": [{}] * 11, "n": 1_000, "reasons": True})
    assert answer.status_code == 400
    assert answer.json()["detail"] == "the body: with reasons, queries times n is over the limit of 10,000"
