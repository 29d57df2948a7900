import pytest

from saywhy.text.language import is_english
from saywhy.text.tokenize import tokenize

ENGLISH = ["Great!", "Sturdy.", "", "10/10", "Citrus, pine, pale ale", "La Quinta rocks", "The crème brûlée!"]
OTHER = [
    "Très bien",
    "Muy bueno",
    "Das Zimmer war sehr sauber",
    "Отличная игра",
    "非常好吃",
    "Bardzo dobre piwo",
]


@pytest.mark.parametrize("text", ENGLISH + OTHER)
def test_english(text):
    tokens = tokenize([text])
    assert is_english(tokens, tokens.sentence_bounds[tokens.text_bounds]).tolist() == [text in ENGLISH]
