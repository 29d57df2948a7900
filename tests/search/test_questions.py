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


@pytest.fixture(scope="module")
def faulty():
    said = {
        "bad": [
            "It is pretty expensive for breakfast.",
            "The bugs were awful.",
            "It is full of bugs.",
            NOISY,
        ],
        "good": ["It is not expensive at all.", "Great, no bugs at all.", "We had no bugs.", QUIET],
        "lucky": [
            "I love it and have yet to run into any bugs.",
            "The pool was lovely.",
            "We used the pool.",
        ],
    }
    rows = [{"item": item, "user": text, "text": text} for item in said for text in said[item]]
    return saywhy.fit(rows, domain="hotel")


@pytest.mark.parametrize(
    "question",
    ["is it expensive?", "is it too expensive?", "does it have bugs?", "are there bugs?", "is it noisy?"],
)
def test_a_complaint_of_a_bad_thing_says_yes_and_praise_says_no(faulty, question):
    bad, good = faulty.ask("bad", question), faulty.ask("good", question)
    assert bad.positive > 0 == bad.negative
    assert good.negative > 0 == good.positive
    assert {quote.side for quote in bad.quotes} == {"for"}
    assert {quote.side for quote in good.quotes} == {"against"}


def test_praise_with_no_negation_says_no_to_a_bad_thing(faulty):
    answer = faulty.ask("lucky", "does it have bugs?")
    assert (answer.positive, answer.negative) == (0, 1)


def test_the_subject_answers_where_the_whole_phrase_finds_nobody(inn):
    answer = saywhy.load(inn).ask("inn", "is it noisy at night?")
    assert answer.text == "Noisy at night: no review says so. Noisy: 2 say otherwise, 1 says so."
    assert (answer.positive, answer.negative, answer.quotes[0].text) == (1, 2, NOISY)


def test_the_subject_is_left_out_where_the_whole_phrase_is_answered(hotels):
    assert hotels.ask("calm", "is it quiet at night?").text.count(":") == 1


def test_a_mention_of_a_thing_is_told_but_is_no_yes(faulty):
    answer = faulty.ask("lucky", "is the pool heated?")
    assert answer.text == "Pool heated: no review says so. Pool: 2 mention it."
    assert (answer.positive, answer.negative, answer.quotes) == (0, 0, [])


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("how is the pool?", "Pool: 1 reviewer praises it."),
        ("is the pool good?", "Pool: 1 reviewer praises it."),
        ("is the lift slow?", "Lift slow: no review says so."),
        ("how far is it from the beach?", "Near the beach: no review says so."),
        ("is it better than the last?", "No review says."),
    ],
)
def test_a_question_asks_one_thing(faulty, question, text):
    assert faulty.ask("lucky", question).text == text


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


@pytest.fixture(scope="module")
def armoury():
    said = {
        "arsenal": "There are lots of weapons in it.",
        "duel": "The weapons are great fun to use.",
    }
    return saywhy.fit([{"item": item, "text": text} for item, text in said.items()], method="popular")


@pytest.mark.parametrize("text", ["lots of weapons", "a lot of weapons", "many weapons"])
def test_a_mention_does_not_meet_a_wish_for_many(armoury, text):
    assert {pick.item: pick.unmet for pick in armoury.recommend(text=text)} == {"arsenal": [], "duel": [text]}


def test_a_quality_of_a_compound_is_the_last_to_be_quoted_for_its_head():
    texts = ["We loved the wonderful small fitness room.", "The rooms are small."]
    model = saywhy.fit([{"item": "inn", "text": text} for text in texts], method="popular")
    assert model.ask("inn", "are the rooms small?").quotes[0].text == texts[1]


def test_the_quote_with_the_requests_own_praise_comes_first():
    texts = ["The view from up there was absolutely perfect.", "The view was really beautiful."]
    model = saywhy.fit([{"item": "inn", "text": text} for text in texts], method="popular", domain="hotel")
    quoted = [
        model.recommend(text=f"a {word} view")[0].reasons[0].quotes[0].text for word in ("good", "beautiful")
    ]
    assert quoted == texts


def test_an_owner_is_of_the_item_unless_it_is_the_visitor():
    said = {"host": "The owners are really friendly.", "desk": "The staff are really friendly to our dog."}
    model = saywhy.fit([{"item": item, "text": text} for item, text in said.items()], domain="hotel")
    for text, met in ("friendly owners", "host"), ("dog owners", "desk"):
        assert [pick.item for pick in model.recommend(text=text) if not pick.unmet] == [met]
