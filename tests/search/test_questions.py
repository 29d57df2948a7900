import json

import pytest

import saywhy
from saywhy.cli import main

QUIET, NOISY = "Our room was wonderfully quiet.", "The street was terribly noisy."


@pytest.fixture(scope="module")
def inn(tmp_path_factory):
    said = [("ann", QUIET), ("ann", "Very quiet again."), ("bob", "It is a quiet place."), ("cy", NOISY)]
    said += [("di", "The breakfast was awful."), ("ed", "We had breakfast at eight.")]
    path = tmp_path_factory.mktemp("questions") / "model"
    rows = [{"item": "inn", "user": user, "text": text} for user, text in said]
    saywhy.fit([*rows, {"item": "other", "user": "fay", "text": NOISY}], domain="hotel", out=path)
    return path


def test_an_answer_counts_the_reviewers_of_each_side_and_quotes_both(inn):
    answer = saywhy.load(inn).ask("inn", "Is it quiet?", quotes=1)
    assert (answer.text, answer.positive, answer.negative) == ("Quiet: 2 say so, 1 disagrees.", 2, 1)
    assert [quote.side for quote in answer.quotes] == ["for", "against"]
    assert answer.quotes[1].text == NOISY


@pytest.mark.parametrize(
    ("question", "counts"),
    [
        ("is it noisy?", (1, 2)),
        ("How is the breakfast?", (0, 1)),
        ("Is there a sauna?", (0, 0)),
        ("Is there a breakfast?", (2, 0)),
        ("?", (0, 0)),
    ],
)
def test_the_sides_follow_the_question(inn, question, counts):
    answer = saywhy.load(inn).ask("inn", question)
    assert (answer.positive, answer.negative) == counts
    assert ("no review says" in answer.text.lower()) == (not answer.quotes) == (counts == (0, 0))


def test_an_unknown_item_and_an_overlong_question_are_refused(inn):
    with pytest.raises(saywhy.SaywhyError, match="unknown item"):
        saywhy.load(inn).ask("nowhere", "Is it quiet?")
    with pytest.raises(saywhy.SaywhyError, match="over the limit"):
        saywhy.load(inn).ask("inn", "quiet " * 200)


def test_the_command_prints_the_answer_as_json(inn, capsys):
    with pytest.raises(SystemExit):
        main(["ask", str(inn), "inn", "is it quiet?", "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert (answer["positive"], answer["quotes"][-1]["side"]) == (2, "against")
