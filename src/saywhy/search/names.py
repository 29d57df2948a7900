"""Find items by name, and the items that a request names: "like the Hotel Monaco"."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.search.dictionary import Dictionary
from saywhy.search.labels import Labels, TextIndex, words_in
from saywhy.search.spelling import near_words
from saywhy.text.phrases import Token
from saywhy.text.stopwords import STOP_WORDS

_CUES = (("like",), ("liked",), ("loved",), ("enjoyed",), ("similar", "to"), ("such", "as"), ("me", "of"))
_NO_CUES = frozenset(("would", "'d", "n't", "not", "nothing", "never"))


@dataclass(frozen=True)
class Settings:
    # What a word counts for where it is only part of a name's word, or a slip for it
    part: float = 0.8
    slip: float = 0.7
    enough: float = 0.3  # The least share of a query that a name must have,
    close: float = 0.75  # and of the best name's share.
    longest_name: int = 12  # Tokens


SETTINGS = Settings()


class Named(NamedTuple):
    """Words of a request that name an item."""

    start: int
    end: int
    name: str
    items: Array  # Those that it could be


def search_names(names: TextIndex, query: str) -> Array:
    """The names that best match, best first. Each word of the query counts by its idf among them."""
    words, total = dict.fromkeys(words_in(pl.Series([query]))[0]), len(names.lengths)
    found, weight = np.zeros((2, total)), 0.0
    for word in words:
        similarity = np.zeros(total)
        for other in () if len(names[word]) else near_words(word, names.words):
            similarity[names[other]] = SETTINGS.slip
        similarity[names.containing(word)] = SETTINGS.part
        similarity[names[word]] = 1
        # A word that no name has is taken for an extra one, and counts little.
        idf = np.log(1 + total / held) if (held := np.count_nonzero(similarity)) else 1.0
        idf *= 0.1 if word in STOP_WORDS else 1
        found += idf * similarity, similarity > 0
        weight += idf
    score, whole = found[0] / (weight or 1), found[1] == len(words)
    kept = whole if whole.any() else score >= max(SETTINGS.enough, SETTINGS.close * score.max(initial=0))
    [rows] = (kept & (names.lengths > 0)).nonzero()
    return rows[np.lexsort((names.lengths[rows], -score[rows].round(6)))]


def named_items(tokens: list[Token], text: str, labels: Labels, dictionary: Dictionary) -> Iterator[Named]:
    """The longest name after each "like" or "similar to", and after each "and" or "or" that follows one."""
    spelled, place, listing = [token.text for token in tokens], 0, -1
    while place < len(tokens):
        cue = next((cue for cue in _CUES if tuple(spelled[place : place + len(cue)]) == cue), ())
        cued = cue and _NO_CUES.isdisjoint(spelled[max(place - 1, 0) : place])
        first = place + (len(cue) or 1)
        if cued or (place == listing and spelled[place] in ("and", "or", ",")):
            first += spelled[first : first + 1] in (["in"], ["the"])
            run = list(
                takewhile(
                    lambda token: token.text not in ",;!?", tokens[first : first + SETTINGS.longest_name]
                )
            )
            if found := _longest_name(run, text, labels, dictionary):
                yield found._replace(start=tokens[place].start)
                first = listing = sum(token.end <= found.end for token in tokens)
        place = first


def _longest_name(run: list[Token], text: str, labels: Labels, dictionary: Dictionary) -> Named | None:
    # A word that no name has ends it. One before an apostrophe is only part of a name's word.
    ends = (
        place
        for place, (token, after) in enumerate(pairwise([*run, Token(",", 0, 0)]))
        if token.text.isalnum() and "'" not in after.text and not len(labels.names[token.text])
    )
    for last in reversed(range(next(ends, len(run)))):
        if not run[last].text.isalnum() or (run[last].text in STOP_WORDS and not run[last].capital):
            continue
        tokens = run[: last + 1]
        plain = "".join(" " * (token.text[0] != "'") + token.text for token in tokens)
        words = {*words_in(pl.Series([plain]))[0]}
        items = labels.names.having([(word,) for word in words])
        exact = items[labels.names.lengths[items] <= len(words) + np.isin(items, labels.names["the"])]
        # "Like a local" names nothing, though some name has the word.
        is_name = any(token.capital or dictionary.usage(token.text).name > 0.5 for token in tokens)
        if len(items) and (is_name or (len(exact) and len(words) > 1)):
            start, end = run[0].start, run[last].end
            return Named(start, end, text[start:end], exact if len(exact) else items)
    return None
