import numpy as np
import polars as pl
import pytest

import saywhy
from saywhy.index.aspects import AspectStats


def fit(texts, item="inn"):
    """A model of the given reviews of one item, beside an item that everyone praises."""
    others = ["The room was lovely. The staff were friendly. The breakfast was delicious."] * 20
    items = [item] * len(texts) + ["other"] * len(others)
    frame = pl.DataFrame({"item": items, "text": [*texts, *others]}).with_row_index("user")
    return saywhy.fit(frame.with_columns(review=pl.col("user")), domain="hotel", method="popular")


def reasons(model, **query):
    [pick] = model.recommend(where="item=inn", **query)
    return {reason.aspect: reason for reason in pick.reasons}


def test_counts_and_quotes_come_from_the_asked_context():
    family = ["We came with our kids. The pool was wonderful for all of us."] * 5
    family += ["We came with our kids. The pool was awful."]
    model = fit([*family, *["I was here on business. The gym was really excellent and very modern."] * 9])
    reason = reasons(model, context="family", care="facility")["facility"]
    assert reason.text == "83% of 6 family mentions of the facility are positive"
    assert reason.quotes[0].text == "The pool was wonderful for all of us."


def test_an_agreed_drawback_is_told():
    reason = reasons(fit(["The room was lovely. The staff were very rude to us."] * 8))["service"]
    assert (reason.kind, reason.text) == ("drawback", "100% of 8 mentions of the service are negative")
    assert reason.quotes[0].text == "The staff were very rude to us."


@pytest.mark.parametrize(
    ("counts", "told"), [((0, 2), False), ((0, 3), True), ((50, 50), True), ((70, 30), False)]
)
def test_a_drawback_needs_several_complaints_and_a_large_share(counts, told):
    standing = AspectStats(typical=np.array([0.8]), scores=np.zeros((1, 1)))
    assert (standing.weakness(np.array([counts]))[0] > 0) == told


@pytest.mark.parametrize(
    "contact", ["call 206-555-0142", "write to ann@example.com", "ring +44 20 7946 0958"]
)
def test_a_sentence_with_a_phone_number_or_an_address_is_never_quoted(contact):
    reason = reasons(fit([f"The staff were wonderful, so {contact} today."] * 5), care="service")["service"]
    assert reason.positive == 5
    assert reason.quotes == []


@pytest.mark.parametrize("before", ["😀🎉 Café “naïve”! ", "So it went on and on. " * 400])
def test_quotes_and_marks_are_exact_after_emoji_or_two_thousand_words(before):
    sentence = "The café’s staff were really wonderful to us."
    [quote] = reasons(fit([before + sentence]), care="service")["service"].quotes
    assert quote.text == sentence
    assert "staff" in "".join(quote.text[start:end] for start, end in quote.marks)


@pytest.mark.parametrize("context", [None, "family", "business,couple"])
def test_quotes_are_verbatim_from_the_item_and_not_repeated(model, invented, context):
    for pick in model.recommend(context=context, n=36):
        quotes = [quote for reason in pick.reasons for quote in reason.quotes]
        own = invented[0].filter(item=pick.item)
        assert len({quote.text for quote in quotes}) == len(quotes) > 0
        for quote in quotes:
            assert own.filter(time=quote.date)["text"].str.contains(quote.text, literal=True).any()


def test_an_items_counts_are_those_of_its_mined_opinions(model, invented):
    opinions = model.mine(invented[0].filter(item="h10")).filter(pl.col("score").abs() >= 0.2)
    verdicts = model.item("h10").verdicts
    assert {verdict.context for verdict in verdicts} > {None, "family"}
    for verdict in verdicts:
        held = opinions.filter(aspect=verdict.aspect)
        scores = (
            held.filter(pl.col("contexts").list.contains(verdict.context)) if verdict.context else held
        )["score"]
        assert (verdict.positive, verdict.negative) == ((scores > 0).sum(), (scores < 0).sum())
