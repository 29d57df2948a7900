import pytest

from saywhy.text.glossing import gloss
from saywhy.text.language import LANGUAGES
from saywhy.text.tokenize import tokenize

TEXTS = {
    "en": ["Great!", "Sturdy.", "10/10", "Citrus, pine, pale ale", "La Quinta rocks", "The crème brûlée!"],
    "fr": ["Très bien", "Le pain est bon"],
    "es": ["Muy bueno"],
    "de": ["Das Zimmer war sehr sauber", "Die Bedienung"],
    "nl": ["Het eten was heerlijk"],
    "it": ["La camera era molto pulita e il personale gentile"],
    "pt": ["O quarto era muito limpo e a comida ótima"],
    "pl": ["Bardzo dobre piwo"],
    "und": ["Отличная игра", "非常好吃，服务很好"],
}


@pytest.mark.parametrize(("language", "text"), [(code, text) for code in TEXTS for text in TEXTS[code]])
def test_identification(language, text):
    assert [LANGUAGES[index] for index in tokenize([text]).language] == [language]


def test_a_short_sentence_follows_its_text_and_a_long_one_stands_alone():
    text = "Nous avons très bien mangé et le service était parfait. Excellent. We will be back with the kids."
    languages = tokenize([text + " Merci à toute l'équipe pour cette belle soirée."]).language
    assert [LANGUAGES[index] for index in languages] == ["fr", "fr", "en", "fr"]


def test_glosses_keep_their_places_and_a_word_is_read_in_its_own_language():
    texts = ["Le pain et l'ambiance du petit déjeuner", "A pain in the neck", "Die Zimmer sind sauber"]
    tokens = tokenize(texts)
    words = [tokens.words[word] for word in tokens.word]
    assert words[:7] == ["the", "bread", "and", "atmosphere", "of", "-", "breakfast"]
    assert words[8] == "pain"
    assert texts[0].encode()[tokens.start[6] : tokens.end[6]].decode() == "déjeuner"
    assert not tokens.capital[-3]


def test_a_request_is_glossed_alike():
    assert gloss(["avec", "les", "enfants"]) == ("fr", ["with", "the", "children"])
    assert gloss(["quiet"]) == ("en", ["quiet"])
    assert gloss([]) == ("en", [])
