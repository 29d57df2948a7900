"""Porter stems."""

from Stemmer import Stemmer

# Porter's rules would make each of these one with an unrelated word: park, busy, even, general, new, custom.
_EXCEPTIONS = {word: word for word in ("parking", "business", "evening", "generous", "news", "customer")}
_EXCEPTIONS |= {"businesses": "business", "evenings": "evening", "customers": "customer"}


def stem(words: list[str]) -> list[str]:
    # A stemmer is not thread-safe and costs little to make. Its cache would only slow distinct words.
    return list(map(_EXCEPTIONS.get, words, Stemmer("porter", 0).stemWords(words)))
