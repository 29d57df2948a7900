"""From texts to Tokens."""

import numpy as np
import polars as pl

from saywhy.arrays import Strings
from saywhy.text.glossing import gloss_tokens
from saywhy.text.language import identify
from saywhy.text.scanner import scan
from saywhy.text.sentences import split_sentences
from saywhy.text.stems import stem
from saywhy.text.tagger import default_tagger
from saywhy.text.tokens import Tokens


def tokenize(texts: pl.Series | list[str | None] | Strings) -> Tokens:
    """Cut, gloss and tag texts. A null or blank text has no sentences, and no sentence is empty."""
    found = scan(texts if isinstance(texts, Strings) else Strings.of(texts))
    sentence_bounds, text_bounds = split_sentences(found)
    language = identify(found.words, found.word, sentence_bounds, text_bounds)
    words, glossed = gloss_tokens(found.words, found.word, sentence_bounds, language)
    # A glossed word is no name, though German gives every noun a capital.
    found.capital[np.setdiff1d(glossed, sentence_bounds, assume_unique=True)] = False
    return Tokens(
        words=words,
        stems=stem(words),
        word=found.word,
        tag=default_tagger().tag(words, found.word, found.capital, sentence_bounds),
        capital=found.capital,
        start=found.start,
        end=found.end,
        sentence_bounds=sentence_bounds,
        text_bounds=text_bounds,
        language=language,
    )
