"""Which language a sentence is in, by naive Bayes over word lists.

languages/ has a file for each language: a word on each line, the commonest first. By Zipf's law, a word's
rank gives its probability. A language that can be read has an English gloss beside each word.
"""

from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, gather, owners
from saywhy.text.forms import Forms
from saywhy.text.vectors import known_words

FOLDER = Path(__file__).with_name("languages")
LANGUAGES = ("en", *sorted(file.stem for file in FOLDER.glob("*.tsv")), "und")  # ISO 639-1, or undetermined
ENGLISH = 0
RAREST = 20_000  # The rank of every word that a language's list lacks
ENGLISH_PRIOR = 4.0  # Log-odds, so that "Excellent." is English
TEXT_PRIOR = 8.0  # Log-odds that a sentence is in the language of its whole text
_FIRST_NOT_LATIN = "\u0370"


@cache
def glossary(language: str) -> dict[str, str]:
    """A language's words and phrases, each with its gloss or the empty string."""
    lines = (FOLDER / f"{language}.tsv").read_text("utf-8").splitlines()
    return dict(line.partition("\t")[::2] for line in lines)


@cache
def readable() -> Array:
    """For each of LANGUAGES, whether opinions can be read in it."""
    return np.array([True, *(any(glossary(language).values()) for language in LANGUAGES[1:-1]), False])


@cache
def _log_odds() -> list[dict[str, float]]:
    """For each language but the last: each word's log-odds against one that it lacks."""
    lists = [list(islice(known_words(), RAREST)), *map(glossary, LANGUAGES[1:-1])]
    odds = np.log(RAREST / (np.arange(RAREST) + 5.0)).clip(0).tolist()
    return [
        {word: odd for word, odd in zip(words, odds, strict=False) if word[:1].isalpha()} for words in lists
    ]


def identify(words: Forms, word: Array, sentence_bounds: Array, text_bounds: Array) -> Array:
    """Each sentence's index in LANGUAGES."""
    odds = np.zeros((len(words), len(LANGUAGES)), np.float32)
    for language, table in enumerate(_log_odds()):
        odds[:, language] = words.lookup(table, np.float32)
    for index in np.flatnonzero(~words.each(str.isascii) & words.each(str.isalpha)).tolist():
        odds[index, -1] = 2 * ENGLISH_PRIOR * (words[index] >= _FIRST_NOT_LATIN and len(words[index]) > 1)
        odds[index, -1] += words[index] >= _FIRST_NOT_LATIN
    languages, text = np.zeros(len(sentence_bounds) - 1, np.uint8), owners(text_bounds)
    # One sum for each sentence shows that most are English, whatever the rival.
    margin = np.add.reduceat((odds[:, ENGLISH] - odds[:, 1:].max(1))[word], sentence_bounds[:-1])
    sentences, bounds = gather(text_bounds, np.unique(text[margin < 0]))
    if len(sentences):
        tokens, spans = gather(sentence_bounds, sentences)
        scores = (
            csr_array((np.ones(len(tokens), np.float32), word[tokens], spans), (len(sentences), len(words)))
            @ odds
        )
        totals = np.add.reduceat(scores, bounds[:-1])
        totals[:, ENGLISH] += ENGLISH_PRIOR
        scores[np.arange(len(scores)), totals.argmax(1)[owners(bounds)]] += TEXT_PRIOR
        languages[sentences] = scores.argmax(1)
    return languages
