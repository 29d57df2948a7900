"""Cut a short text, such as a request or a name, as the scanner cuts reviews, but without loading Numba."""

import re
import unicodedata
from typing import NamedTuple

_CLITIC = r"'(?:s|re|ve|ll|d|m)\b"
_AUXILIARY = "do|does|did|is|are|was|were|has|have|had|ca|could|wo|would|should|ai"
# In Chinese and Japanese, each character is a token. Folding the case of that range is slow to compile.
_LETTER = r"(?-i:[^\W_\u3040-\u9fff]|[\u0300-\u036f])"
_TOKEN = re.compile(
    rf"""n't\b | (?<=\w)nt\b | {_LETTER}+?(?=n't\b) | (?:{_AUXILIARY})(?=nt\b) | can(?=not\b)
    | (?<=\w){_CLITIC}
    | {_LETTER}+ (?: (?: (?<=\d)[.,:](?=\d) | (?!{_CLITIC})'(?!\d) ) {_LETTER}+ )*
    | \S""",
    re.IGNORECASE | re.VERBOSE,
)
_APOSTROPHES = str.maketrans(dict.fromkeys("‘’‚‛ʼ`´′", "'"))
ACCENTS = "[\u0300-\u036f]"


class Token(NamedTuple):
    text: str  # In lower case, and without accents
    start: int
    end: int
    capital: bool = False
    typed: str = ""


def split(text: str) -> list[Token]:
    """The words and marks of a text. "Didn't" is "did" and "n't"."""
    tokens = []
    for found in _TOKEN.finditer(text.translate(_APOSTROPHES)):
        typed, form = found[0], found[0].lower()
        tokens.append(
            Token(
                "n't" if form == "nt" else unaccented(form) or form, *found.span(), typed[0].isupper(), typed
            )
        )
    return tokens


def unaccented(word: str) -> str:
    return word if word.isascii() else re.sub(ACCENTS, "", unicodedata.normalize("NFD", word))
