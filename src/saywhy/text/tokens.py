"""A batch of texts as arrays."""

from dataclasses import dataclass
from enum import IntEnum

from saywhy.arrays import Array
from saywhy.text.forms import Forms


class Tag(IntEnum):
    OTHER = 0
    NOUN = 1
    ADJECTIVE = 2
    ADVERB = 3
    VERB = 4


@dataclass(frozen=True)
class Tokens:
    """Tokenised texts. Punctuation marks are tokens, markup is not, and "didn't" is "did" and "n't"."""

    words: Forms  # In lower case, with straight quotes. A foreign word's form is its English gloss.
    stems: list[str]  # The Porter stem of each of `words`.
    word: Array  # int32 per token: its index in `words`
    tag: Array  # uint8 per token: a Tag
    capital: Array  # bool per token: whether it starts with a capital letter
    start: Array  # int32 per token: its byte offset in its own text
    end: Array
    sentence_bounds: Array  # int64; sentence s is tokens sentence_bounds[s] to sentence_bounds[s + 1]
    text_bounds: Array  # int64; text t is sentences text_bounds[t] to text_bounds[t + 1]
    language: Array  # uint8 per sentence: an index in LANGUAGES
