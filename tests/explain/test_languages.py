import string
import tomllib
from pathlib import Path

import pytest
from explain.filler import filler

import saywhy
from saywhy.explain import wording
from saywhy.text.language import READABLE

SAID = {
    "en": "The breakfast was delicious and we loved it. The staff were very rude.",
    "fr": "Nous sommes venus avec les enfants. Le petit déjeuner était délicieux. "
    "Le personnel est très désagréable.",
    "de": "Das Frühstück war wirklich sehr lecker. Das Personal war leider sehr unfreundlich.",
    "es": "El desayuno estaba muy bueno. El personal fue muy antipático.",
    "nl": "Het ontbijt was echt heerlijk. Het personeel was erg onvriendelijk.",
    "it": "La colazione era davvero buona e il personale è stato molto gentile con noi.",
}


@pytest.fixture(scope="module")
def mixed():
    reviews = [
        {"item": "inn", "user": f"{language}{n}", "text": f"{text} {filler(language + str(n))}"}
        for language, text in SAID.items()
        for n in range(4 if language == "fr" else 3)
    ]
    return saywhy.fit(reviews, domain="hotel", method="popular")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Breakfast: 16 reviewers praise it"),
        ("fr", "Petit déjeuner : 16 clients en disent du bien"),
        ("de", "Frühstück: 16 Kunden loben das"),
        ("es", "Desayuno: 16 clientes hablan bien"),
        ("nl", "Ontbijt: 16 klanten zijn er positief over"),
    ],
)
def test_one_count_for_all_languages_and_the_reason_and_quote_in_the_visitors(mixed, language, text):
    [pick] = mixed.recommend(language=language)
    reason, drawback = (reason for reason in pick.reasons if reason.quotes)
    assert (reason.text, reason.topic, drawback.topic, drawback.negative) == (text, "breakfast", "staff", 16)
    assert all(
        quote.language == language and quote.text in SAID[language]
        for quote in reason.quotes + drawback.quotes
    )
    [point] = mixed.item("inn", language=language).pros
    assert text.lower().startswith(point.topic.lower())
    assert wording.find_topic(mixed._state, point.topic) == mixed.summary().topics.index("breakfast")


def test_the_default_is_the_language_of_most_reviews_and_contexts_are_shared(mixed):
    assert (
        mixed.recommend(context="family")[0].reasons[0].text
        == "Petit déjeuner : 4 familles en disent du bien"
    )
    with pytest.raises(saywhy.SaywhyError, match="unknown language 'it': choose from en, de"):
        mixed.recommend(language="it")


def test_a_language_that_cannot_be_read_gives_no_opinion(mixed):
    table = mixed.mine([{"text": text} for text in SAID.values()])
    assert dict(table.select("row", "language").rows()) == dict(enumerate(list(SAID)[:-1]))


@pytest.mark.parametrize(
    "text", ["Le personnel est très sympa, surtout Amélie Roussel.", "Le personnel est sympa, putain."]
)
def test_private_and_obscene_sentences_are_withheld_in_french(text):
    model = saywhy.fit([{"item": "inn", "text": text}], domain="hotel", method="popular")
    assert [(verdict.positive > 0, verdict.praise) for verdict in model.item("inn").verdicts] == [(True, [])]


@pytest.mark.parametrize("language", READABLE[1:])
def test_a_phrase_book_has_every_phrase_with_no_unknown_field(language):
    def fields(phrase):
        forms = phrase if isinstance(phrase, list) else [phrase]
        return {field for form in forms for _, field, _, _ in string.Formatter().parse(form) if field}

    english, own = (
        tomllib.loads((Path(wording.__file__).parent / f"phrases/{code}.toml").read_text("utf-8"))
        for code in ("en", language)
    )
    for key in english.keys() - {"it", "plural", "capital_nouns", "share_themes", "share_both"}:
        assert isinstance(own[key], dict) or fields(own[key]) <= fields(english[key]), key
