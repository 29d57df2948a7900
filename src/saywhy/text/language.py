"""Which language a sentence is in, by naive Bayes over word lists.

languages/ has a file for each language: a word on each line, the commonest first. By Zipf's law, a word's
rank gives its probability. In a .tsv file each has an English gloss, and that language can be read.
"""

from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, gather, owners
from saywhy.text.forms import Forms, WordRows, lookup
from saywhy.text.vectors import known_words

FOLDER = Path(__file__).with_name("languages")
_FILES = {file.stem: file for pattern in ("*.tsv", "*.txt") for file in sorted(FOLDER.glob(pattern))}
LANGUAGES = ("en", *_FILES, "und")  # ISO 639-1, or undetermined. Those that can be read come first.
READABLE = LANGUAGES[: 1 + sum(file.suffix == ".tsv" for file in _FILES.values())]
ENGLISH = 0
_FIRST_NOT_LATIN = "\u0370"


@dataclass(frozen=True)
class LanguageSettings:
    rarest: int = 20_000  # The rank of every word that a language's list lacks
    english_prior: float = 4.0  # Log-odds, so that "Excellent." is English
    text_prior: float = 8.0  # Log-odds that a sentence is in the language of its whole text


SETTINGS = LanguageSettings()


@cache
def glossary(language: str) -> dict[str, str]:
    """A language's words and phrases, each with its gloss or the empty string."""
    lines = _FILES[language].read_text("utf-8").splitlines()
    return dict(line.partition("\t")[::2] for line in lines)


def readable(language: Array) -> Array:
    """Whether opinions can be read in each of these languages."""
    return language < len(READABLE)


@cache
def _log_odds() -> tuple[WordRows, Array]:
    """Each listed word's row, and rows × languages: its log-odds against a word that the language lacks."""
    lists = [
        [*known_words()][: SETTINGS.rarest],
        *([*glossary(language)][: SETTINGS.rarest] for language in LANGUAGES[1:-1]),
    ]
    rows = dict(zip(dict.fromkeys(chain([""], *lists)), count()))
    odds, by_rank = (
        np.zeros((len(rows), len(LANGUAGES)), np.float32),
        np.log(SETTINGS.rarest / (np.arange(SETTINGS.rarest) + 5.0)),
    )
    for language, words in enumerate(lists):
        odds[lookup(words, rows), language] = by_rank[: len(words)].clip(0)
    odds[[not word[:1].isalpha() for word in rows]] = 0
    return WordRows(rows), odds


def identify(words: Forms, word: Array, sentence_bounds: Array, text_bounds: Array) -> Array:
    """Each sentence's index in LANGUAGES."""
    rows, table = _log_odds()
    odds = table.take(rows.of(words), axis=0)
    for index in np.flatnonzero(~words.each(str.isascii)).tolist():
        if words[index] >= _FIRST_NOT_LATIN and words[index].isalpha():
            odds[index, -1] = 2 * SETTINGS.english_prior * (len(words[index]) > 1) + 1
    languages, text = np.zeros(len(sentence_bounds) - 1, np.uint8), owners(text_bounds)
    # One sum for each sentence shows that most are English, whatever the rival.
    margin = np.add.reduceat(
        (odds[:, ENGLISH] - np.ascontiguousarray(odds.T)[1:].max(0)).take(word), sentence_bounds[:-1]
    )
    sentences, bounds = gather(text_bounds, np.unique(text[margin < 0]))
    if len(sentences):
        tokens, spans = gather(sentence_bounds, sentences)
        scores = (
            csr_array((np.ones(len(tokens), np.float32), word[tokens], spans), (len(sentences), len(words)))
            @ odds
        )
        totals = np.add.reduceat(scores, bounds[:-1])
        totals[:, ENGLISH] += SETTINGS.english_prior
        scores[np.arange(len(scores)), totals.argmax(1)[owners(bounds)]] += SETTINGS.text_prior
        languages[sentences] = scores.argmax(1)
    return languages
