"""Porter stems."""

from Stemmer import Stemmer


def stem(words: list[str]) -> list[str]:
    # A stemmer is not thread-safe and costs little to make. Its cache would only slow distinct words.
    return Stemmer("porter", 0).stemWords(words)
