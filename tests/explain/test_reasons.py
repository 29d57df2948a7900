from dataclasses import replace
from datetime import date

import polars as pl
import pytest
from explain.filler import filler

import saywhy
from saywhy.explain.picks import recommend


def fit(texts, item="inn"):
    """A model of the given reviews of one item, beside an item that everyone praises."""
    praise = "The room was lovely. The staff were friendly. The breakfast was delicious."
    others = [f"{praise} {filler(1_000 + n)}" for n in range(20)]
    items = [item] * len(texts) + ["other"] * len(others)
    frame = pl.DataFrame({"item": items, "text": [*texts, *others]}).with_row_index("user")
    return saywhy.fit(frame.with_columns(review=pl.col("user")), domain="hotel", method="popular")


def reasons(model, **query):
    [pick] = model.recommend(where="item=inn", **query)
    return {reason.topic: reason for reason in pick.reasons}


def numbered(texts):
    """Texts that are not copies of each other."""
    return [f"{text} {filler(n)}" for n, text in enumerate(texts)]


def test_counts_and_quotes_come_from_the_asked_context():
    family = ["We came with our kids. The pool was wonderful for all of us."] * 5
    family += ["We came with our kids. The pool was awful."]
    model = fit(numbered([*family, *["I was here on business. The gym was really excellent."] * 9]))
    reason = reasons(model, context="family")["pool"]
    assert (reason.text, reason.context) == ("Pool: 5 families praise it, 1 complains", "family")
    assert reason.quotes[0].text == "The pool was wonderful for all of us."
    assert [point.topic for point in model.item("inn", context="family").pros] == ["pool"]


def test_reviewers_are_counted_and_not_mentions_and_the_summary_says_only_what_the_reasons_do():
    model = fit(numbered(["The beds were superb. I loved the beds. The staff were very rude."] * 8))
    [pick] = model.recommend(where="item=inn")
    assert [(r.kind, r.text) for r in pick.reasons if r.quotes] == [
        ("aspect", "Beds: 8 reviewers praise them"),
        ("drawback", "Staff: 8 reviewers complain"),
    ]
    assert pick.summary == "Reviewers praise the beds, but some complain about the staff."
    profile = model.item("inn")
    assert [(p.topic, p.positive, p.negative) for p in profile.pros + profile.cons] == [
        ("beds", 8, 0),
        ("staff", 0, 8),
    ]


@pytest.mark.parametrize(
    ("praise", "complaints", "told"),
    [(0, 1, True), (1, 1, False), (40, 2, False), (9, 10, True), (9, 4, True), (11, 4, False)],
)
def test_a_drawback_needs_most_of_the_opinions_or_an_unusually_large_minority(praise, complaints, told):
    texts = ["The pool was superb."] * praise + ["The pool was terrible."] * complaints
    assert bool(fit(numbered(texts)).item("inn").cons) == told


@pytest.mark.parametrize(
    ("lately", "told"), [("The pool was terrible.", True), ("The room was good.", False)]
)
def test_a_complaint_that_recent_reviews_no_longer_make_is_not_told(lately, told):
    texts = numbered(["The pool was terrible."] * 20 + [lately] * 12)
    rows = [{"item": "inn", "text": text, "time": date(1990 + n, 1, 1)} for n, text in enumerate(texts)]
    rows += [{"item": "other", "text": text, "time": None} for text in numbered(["The room was good."] * 30)]
    assert bool(saywhy.fit(rows, domain="hotel", method="popular").item("inn").cons) == told


def test_the_surest_and_plainest_sentence_is_quoted():
    best = "The pool was beautiful and we all loved it."
    model = fit(["The pool was okay I guess.", "But the pool was nice, though the gym was awful.", best])
    assert reasons(model, care="pool")["pool"].quotes[0].text == best


@pytest.mark.parametrize(
    "sentence",
    [
        "The staff were wonderful, so call 206-555-0142 today.",
        "The staff were wonderful, so write to ann@example.com today.",
        "The staff were wonderful, above all Maria Lindqvist at the front desk.",
        "The staff were wonderful to our daughter Tilly, who is 6.",
        "The staff were wonderful and sent my coat home to 14 Alder Close, Leeds.",
        "The staff were fucking wonderful.",
    ],
)
def test_a_private_or_obscene_sentence_counts_and_is_never_quoted(sentence):
    model = fit(numbered([sentence] * 5))
    [verdict] = (v for v in model.item("inn").verdicts if (v.aspect, v.context) == ("service", None))
    assert verdict.positive >= 5
    assert verdict.praise == []
    assert "staff" not in reasons(model, care="service")


def test_an_artist_is_not_private():
    model = fit(numbered(["The breakfast is superb, as Jimi Hendrix once sang."] * 5))
    assert "Hendrix" in model.item("inn").pros[0].quotes[0].text


def test_entries_say_different_things(model):
    assert len({pick.reasons[0].topic for pick in model.recommend(n=10)}) >= 4


def test_a_personal_reason_names_an_item_that_was_liked_and_never_one_that_was_not(model):
    liked, disliked = (model.item(item).name for item in ("h10", "h19"))
    said = [r.text for pick in model.recommend(liked="h10", disliked="h19", n=30) for r in pick.reasons]
    assert any(text.startswith(f"Like {liked}, which you liked: ") for text in said)
    assert not any(disliked in text for text in said)


def test_a_lone_complaint_is_no_drawback_of_an_item_with_many_reviews():
    assert not fit(numbered(["The pool was terrible.", *["The room was good."] * 35])).item("inn").cons


def test_a_vague_topic_is_not_told():
    texts = ["The quality was superb. The oysters were superb. The beds were great."]
    model = fit(numbered(texts * 9))
    assert "quality" in model.summary().topics
    assert sorted(point.topic for point in model.item("inn").pros) == ["beds", "oysters"]


def test_a_quote_on_all_of_a_topic_beats_one_on_a_single_part():
    texts = [
        "This waiter was wonderful to us.",
        "The waiters were wonderful to us.",
        "The waiters were decent.",
    ]
    assert fit(texts).item("inn").pros[0].quotes[0].text == texts[1]


@pytest.fixture(scope="module")
def arcade():
    """Three games of each genre, praised for what is typical of it, and reviewers who keep to one genre."""
    genres = {
        "platformer": "The puzzles are brilliant. A platformer with robots.",
        "shooter": "I love the weapons in this shooter, and so would zombies.",
        "simulator": "Superb physics. My simulator has trucks.",
    }
    rows = [
        {
            "user": f"{genre}{n}",
            "item": f"{genre}{game}",
            "name": f"{genre.title()} {game}",
            "rating": 5,
            "text": text,
        }
        for genre, said in genres.items()
        for game in range(3)
        for n in range(12)
        for text in [f"{said} {game}{n}"]
        if (n, game) != (0, 2)
    ]
    frame = pl.DataFrame(rows)
    return saywhy.fit(frame.drop("name"), items=frame.select("item", "name").unique(maintain_order=True))


def test_a_personal_reason_says_what_two_items_share_and_what_the_visitor_writes_about(arcade):
    [pick] = arcade.recommend("shooter0", n=1)
    said = {reason.kind: reason.text for reason in pick.reasons}
    assert said["terms"].split(" ", 3)[3] == (
        "which you rated 5: reviews of both speak of “shooter”, and praise the weapons"
    )
    assert said["topics"] == (
        "You wrote about the weapons in 2 reviews, and reviewers praise them more here than elsewhere"
    )


def test_an_item_that_shares_nothing_is_no_reason(arcade):
    for pick in arcade.recommend("shooter0", n=7):
        assert ("terms" in {reason.kind for reason in pick.reasons}) == pick.item.startswith("shooter")


def test_the_parts_add_up_with_no_remainder_and_hold_each_reasons_weight(model):
    for pick in model.recommend("u7", context="family", care="wifi,value", boost="price<150:1", explain=True):
        assert sum(part.weight for part in pick.parts) == pytest.approx(pick.score, abs=1e-4)
        weights = [pytest.approx(part.weight) for part in pick.parts]
        assert all(r.weight in weights for r in pick.reasons if not r.quotes and r.kind != "other")


@pytest.mark.parametrize(
    ("signal", "kind", "query"),
    [
        ("context", "context", {"context": "family"}),
        ("description", "terms", {"liked": "h10"}),
        ("topics", "topics", {"user": "shooter0"}),
    ],
)
def test_without_a_reasons_signal_the_score_falls_by_its_weight(model, arcade, signal, kind, query):
    model = arcade if signal == "topics" else model
    state = model._state
    scorer = state.fitted.scorer
    silenced = {
        name: {**weights, signal: tuple(0.0 for _ in weights[signal])}
        for name, weights in (("weights", scorer.weights), ("cold_start_weights", scorer.cold_start_weights))
    }
    fitted = replace(state.fitted, scorer=replace(scorer, **silenced))
    without = replace(state, inventory=replace(state.inventory, fitted=fitted))
    after = {pick.item: pick.score for pick in recommend(without, saywhy.Query(n=36, **query))}
    stated = [(pick, r) for pick in model.recommend(n=36, **query) for r in pick.reasons if r.kind == kind]
    assert stated
    assert all(pick.score - after[pick.item] == pytest.approx(r.weight, abs=1e-4) for pick, r in stated)


@pytest.mark.parametrize("before", ["😀🎉 Café “naïve”! ", "So it went on and on. " * 400])
def test_quotes_and_marks_are_exact_after_emoji_or_two_thousand_words(before):
    sentence = "The café’s staff were really wonderful to us."
    [quote] = reasons(fit([before + sentence]), care="service")["staff"].quotes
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
    latest = (
        invented[0].filter(item="h10").sort("time").unique("user", keep="last")
    )  # One reviewer, one voice
    opinions = model.mine(latest).filter(pl.col("score").abs() >= 0.2)
    verdicts = model.item("h10").verdicts
    assert {verdict.context for verdict in verdicts} > {None, "family"}
    for verdict in verdicts:
        held = opinions.filter(aspect=verdict.aspect)
        scores = (
            held.filter(pl.col("contexts").list.contains(verdict.context)) if verdict.context else held
        )["score"]
        assert (verdict.positive, verdict.negative) == ((scores > 0).sum(), (scores < 0).sum())


def test_no_quote_stands_under_two_of_an_items_pros(model):
    texts = [quote.text for point in model.item("h18").pros for quote in point.quotes]
    assert len(set(texts)) == len(texts) > 8
