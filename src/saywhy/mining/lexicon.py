"""Opinion words: our own list, or the user's in MPQA's or Hu & Liu's format."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path

from saywhy.arrays import Stored
from saywhy.errors import SaywhyError

_MPQA_ENTRY = re.compile(r"\bword1=(\S+).*\bpriorpolarity=(?:weak|strong)?(pos|neg)")
_SIGN = re.compile("positive|negative")


@dataclass(frozen=True)
class Lexicon(Stored):
    positive: tuple[str, ...]
    negative: tuple[str, ...]

    def signs(self) -> dict[str, int]:
        return dict.fromkeys(self.positive, 1) | dict.fromkeys(self.negative, -1)


@cache
def own_lexicon() -> Lexicon:
    lists = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
    return Lexicon(tuple(lists["positive"].split()), tuple(lists["negative"].split()))


def read_lexicon(source: str | PathLike[str]) -> Lexicon:
    """Read MPQA's file, or either of Hu & Liu's two lists together with the other beside it."""
    path = Path(source)
    votes: Counter[str] = Counter()  # MPQA lists a word once for each part of speech.
    for word, polarity in _MPQA_ENTRY.findall(_text(path)):
        votes[word.lower()] += 1 if polarity == "pos" else -1
    if not votes and _SIGN.search(path.name):
        for name, sign in ("positive", 1), ("negative", -1):
            lines = _text(path.with_name(_SIGN.sub(name, path.name))).lower().splitlines()
            votes.update({line.strip(): sign for line in lines if line.strip() and not line.startswith(";")})
    if not any(votes.values()):
        raise SaywhyError(
            f"lexicon {path} has no opinion words: give MPQA's .tff file, "
            "or Hu & Liu's positive-words.txt with negative-words.txt beside it"
        )
    return Lexicon(tuple(sorted(+votes)), tuple(sorted(-votes)))


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise SaywhyError(f"cannot read lexicon {path}: {error.strerror}") from error
