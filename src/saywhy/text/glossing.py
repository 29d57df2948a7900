"""Foreign words replaced by their English glosses, token for token, so that one reader serves all languages.

The last token of a phrase takes its gloss. The others become hyphens, which nothing downstream counts.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress

import numpy as np

from saywhy.arrays import Array, gather
from saywhy.text.forms import Forms
from saywhy.text.language import ENGLISH, LANGUAGES, glossary, identify, readable


@dataclass(frozen=True)
class Settings:
    longest_ending: int = 2  # Letters that an inflection adds to a listed word
    # Letters of a listed word that stands for its inflections, and for compounds that end in it
    least_root: int = 5


SETTINGS = Settings()


def gloss(words: list[str], language: str | None = None) -> tuple[str, list[str]]:
    """The language of one sentence's lower-case words, unless it is given, and their glosses."""
    forms = Forms(dict.fromkeys(words))
    word, bounds = (
        np.array([*map(forms.index, words)], np.int32),
        np.array([0, len(words)][: 1 + bool(words)]),
    )
    if language:
        languages = np.full(len(bounds) - 1, LANGUAGES.index(language))
    else:
        languages = identify(forms, word, bounds, np.array([0, len(bounds) - 1]))
    forms, _ = gloss_tokens(forms, word, bounds, languages)
    return LANGUAGES[languages.max(initial=ENGLISH)], [forms[index] for index in word.tolist()]


def gloss_tokens(words: Forms, word: Array, sentence_bounds: Array, languages: Array) -> tuple[Forms, Array]:
    """Replace foreign words by their glosses, in place. Gives the new forms, and the glossed tokens."""
    foreign = np.unique(languages[(languages != ENGLISH) & readable(languages)]).tolist()
    if not foreign:
        return words, np.empty(0, np.int64)
    numbers, changed = words.places.copy(), []

    def number(form: str) -> int:
        return numbers.setdefault(form, len(numbers))

    for language in foreign:
        tokens, bounds = gather(sentence_bounds, np.flatnonzero(languages == language))
        used, own = np.unique(word[tokens], return_inverse=True)
        spellings = [words[index] for index in used.tolist()]
        glosses = [_gloss_of(spelling, LANGUAGES[language]) for spelling in spellings]
        glossed = np.array([number(gloss) if gloss else -1 for gloss in glosses])[own]
        for first, length, gloss in _phrases_in(spellings, own, bounds, LANGUAGES[language]):
            glossed[first : first + length] = [number("-")] * (length - 1) + [number(gloss)]
        changed.append(tokens[glossed >= 0])
        word[changed[-1]] = glossed[glossed >= 0]
    kept = np.zeros(len(numbers), bool)
    kept[word] = True
    word[:] = (np.cumsum(kept, dtype=np.int32) - 1).take(word)
    return Forms(compress(numbers, kept.tolist())), np.concatenate(changed)


@lru_cache(1 << 15)
def _gloss_of(word: str, language: str) -> str:
    """A word's gloss: as it is, or without an elided article, accents or an ending, or by its head."""
    if found := glossary(language).get(word):
        return found
    word = word.rpartition("'")[2]
    if found := glossary(language).get(word):
        return found
    plain, table = _unaccented(word), _unaccented_glossary(language)
    roots = (
        plain[start : len(plain) - cut]
        for start in range(len(plain))
        for cut in range(SETTINGS.longest_ending + 1)
    )
    return table.get(plain) or next(
        (table[root] for root in roots if len(root) >= SETTINGS.least_root and root in table), ""
    )


def _unaccented(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()


@cache
def _unaccented_glossary(language: str) -> dict[str, str]:
    return {_unaccented(word): gloss for word, gloss in reversed(glossary(language).items())}


@cache
def _phrases(language: str) -> dict[tuple[str, str], list[tuple[list[str], str]]]:
    """Phrases by their first two words, the longest last. A hyphen between words is a word."""
    starts: dict[tuple[str, str], list[tuple[list[str], str]]] = {}
    for phrase, gloss in sorted(glossary(language).items(), key=lambda entry: len(entry[0])):
        for words in (phrase.split(), phrase.replace(" ", " - ").split()) if " " in phrase else ():
            starts.setdefault((words[0], words[1]), []).append((words, gloss))
    return starts


def _phrases_in(spellings: list[str], own: Array, bounds: Array, language: str) -> list[tuple[int, int, str]]:
    """The first token, length and gloss of each listed phrase. `own` gives each token's spelling."""
    places, size = {spelling: index for index, spelling in enumerate(spellings)}, len(spellings)
    pairs = [places[a] * size + places[b] for a, b in _phrases(language) if a in places and b in places]
    firsts = np.flatnonzero(np.isin(own[:-1] * size + own[1:], pairs))
    found = []
    for first, end in zip(
        firsts.tolist(), bounds[bounds.searchsorted(firsts, "right")].tolist(), strict=True
    ):
        for words, gloss in _phrases(language)[spellings[own[first]], spellings[own[first + 1]]]:
            if [spellings[index] for index in own[first : min(first + len(words), end)]] == words:
                found.append((first, len(words), gloss))
    return found
