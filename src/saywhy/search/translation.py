"""Put a French, German, Spanish or Dutch request into English word for word, as reviews are."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from saywhy.text.glossing import gloss
from saywhy.text.language import glossary
from saywhy.text.phrases import Token, split, unaccented
from saywhy.text.stopwords import STOP_WORDS

# Glosses lose the sense of these beside a number: "moins de" becomes "less of". Model-labelled.
_LIMIT_PHRASES = {
    "max": "moins de, jusqu'a, au plus, au maximum, weniger als, bis, bis zu, hochstens, maximal, menos de, "
    "hasta, como maximo, maximo, minder dan, onder de, tot, hoogstens, hooguit, maximaal",
    "min": "plus de, au moins, au minimum, a partir de, mehr als, uber, ab, mindestens, mas de, al menos, "
    "desde, como minimo, minimo, meer dan, boven de, vanaf, minstens, minimaal",
    "around": "environ, autour de, etwa, um die, ungefahr, unos, alrededor de, ongeveer, rond de",
}
_LIMITS = {tuple(p.split()): word for word, listed in _LIMIT_PHRASES.items() for p in listed.split(", ")}
_LONGEST_LIMIT = max(map(len, _LIMITS))
_ONLY_ENGLISH = frozenset(("the", "with", "and", "for", "that", "without", "not"))
_BEFORE_PLACES = frozenset(("a", "en", "au", "te"))
# What denies a thing, and what denies a quality
DENIALS = {
    "en": ("no", "not"),
    "fr": ("sans", "pas"),
    "de": ("ohne", "nicht"),
    "es": ("sin", "no"),
    "nl": ("zonder", "niet"),
}


class Translation(NamedTuple):
    language: str | None  # None for words such as "pizza", which are read as English
    text: str  # In English
    tokens: list[Token]  # Of that text, each with what was typed for it


def translate(text: str, is_english: Callable[[str], bool], is_name: Callable[[str], bool]) -> Translation:
    """`is_english` tells the words that reviews use as they stand, and `is_name` the catalogue's."""
    tokens = split(text)
    names = [token.capital and is_name(token.text) for token in tokens]
    words = [token for token, name in zip(tokens, names, strict=True) if token.text[0].isalpha() and not name]
    language = _language(words, [token.typed.lower() for token in words if not is_english(token.text)])
    if language == "en":
        tells = any(token.text in STOP_WORDS and len(token.text) > 2 for token in tokens)
        return Translation(language if tells else None, text, tokens)
    glosses = gloss([token.typed.lower() for token in tokens], language)[1]
    _gloss_limits(tokens, glosses, language)
    english, translated, start = "", [], None
    for place, (token, word) in enumerate(zip(tokens, glosses, strict=True)):
        start = token.start if start is None else start
        if word == "-" and token.text != "-":  # The last word of its phrase stands for it.
            continue
        following = tokens[place + 1 : place + 2]
        if token.text in _BEFORE_PLACES and following and following[0].capital:
            word = "in"
        kept = word == token.typed.lower() or (
            names[place] and (language != "de" or glosses[place - 1] == "in")
        )
        english += " " * (start > 0 and text[start - 1].isspace())
        shown = token.typed if kept else word
        span = len(english), len(english) + len(shown)
        translated.append(
            Token(unaccented(shown.lower()), *span, kept and token.capital, text[start : token.end])
        )
        english, start = english + shown, None
    return Translation(language, english, translated)


def _language(words: list[Token], strange: list[str]) -> str:
    if not strange or any(token.text in _ONLY_ENGLISH for token in words):
        return "en"
    language = gloss([token.typed.lower() for token in words])[0]
    if language in DENIALS and language != "en":
        return language
    # A word or two are too few for the identifier: "accueil chaleureux".
    knowing = (other for other in list(DENIALS)[1:] if _translates(glossary(other), strange))
    return next(knowing, "en") if len(strange) == len(words) else "en"


def _translates(glosses: Mapping[str, str], words: list[str]) -> bool:
    """Whether a glossary has all the words, and not just as English has them, like "sauna"."""
    return all(map(glosses.get, words)) and any(glosses[word] != word for word in words)


def _gloss_limits(tokens: list[Token], glosses: list[str], language: str) -> None:
    spelled = tuple(token.text for token in tokens)
    for end in range(1, len(tokens)):
        if not any(word[0].isdigit() for word in spelled[end : end + 2]):
            continue
        for first in range(max(end - _LONGEST_LIMIT, 0), end):
            if word := _LIMITS.get(spelled[first:end]):
                is_range = first and any(word[0].isdigit() for word in spelled[max(first - 2, 0) : first])
                ranged = is_range and spelled[first] in ("bis", "tot", "hasta") and spelled[first - 1] != ","
                glosses[first:end] = ["-"] * (end - first - 1) + ["to" if ranged else word]
                if first and glosses[first - 1] == "-":  # "Nicht mehr" was glossed as one.
                    glosses[first - 1] = gloss([tokens[first - 1].typed.lower()], language)[1][0]
                break
