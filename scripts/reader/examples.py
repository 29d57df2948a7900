"""Sentences with labels for each token, from DMASTE and from the model-labelled files in labels/."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from saywhy.mining.tagger.labels import CATEGORIES, CATEGORY, FLAG, LEVEL, LEVELS, OUTPUTS, ROLE, Role
from saywhy.text.tokenize import tokenize

LABELS = Path(__file__).with_name("labels")
HELD_OUT = 10  # One review in this many is kept out of training, for choosing thresholds.
_POLARITIES = {"positive": (1, 2, 3), "negative": (-1, -2, -3), "neutral": (0,)}
Span = tuple[int, int]  # In bytes


class Opinion(NamedTuple):
    target: Span | None
    words: Span | None
    levels: tuple[int, ...]  # Those that the label allows
    category: str | None


@dataclass
class Example:
    text: str
    starts: np.ndarray  # Each token's first byte
    # Tokens × OUTPUTS: a distribution for each head, or zeros where the label is silent. Flags stand in
    # the first row, and are -1 where they are unknown.
    labels: np.ndarray
    coarse: bool = False  # Whether the levels give only a side


def key(text: str) -> str:
    """The digest by which labels/real.tsv refers to a sentence without holding it."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def sentences(texts: list[str]) -> Iterator[tuple[int, int, str]]:
    """Each sentence with the index of its text and its first byte."""
    tokens = tokenize(texts)
    for index, text in enumerate(texts):
        data, (first, last) = text.encode(), tokens.text_bounds[index : index + 2]
        for start, end in pairwise(tokens.sentence_bounds[first : last + 1].tolist()):
            yield index, tokens.start[start], data[tokens.start[start] : tokens.end[end - 1]].decode()


def examples(
    texts: list[str], opinions: Iterable[list[Opinion]], flags: Iterable[str | None]
) -> list[Example]:
    tokens = tokenize(texts)
    bounds, made = tokens.sentence_bounds[tokens.text_bounds], []
    for text, (first, last), said, flagged in zip(texts, pairwise(bounds), opinions, flags, strict=True):
        labels = _token_labels(tokens.start[first:last], tokens.end[first:last], said)
        labels[0, FLAG] = -1 if flagged is None else [letter in flagged for letter in "cpx"]
        made.append(Example(text, tokens.start[first:last], labels, flagged is None))
    return made


def _token_labels(starts: np.ndarray, ends: np.ndarray, opinions: list[Opinion]) -> np.ndarray:
    labels = np.zeros((len(starts), OUTPUTS), np.float32)
    roles = np.zeros(len(starts), int)
    spans = [(o.words, Role.CUE if o.target else Role.IMPLIED, o) for o in opinions]
    for span, role, opinion in spans + [(o.target, Role.TARGET, o) for o in opinions]:
        if span:
            inside = np.flatnonzero((starts < span[1]) & (ends > span[0]))
            labels[inside[roles[inside] != role]] = 0
            roles[inside] = role
            labels[np.ix_(inside, [LEVEL.start + LEVELS.index(level) for level in opinion.levels])] += 1
            if opinion.category:
                labels[inside, CATEGORY.start + list(CATEGORIES).index(opinion.category)] += 1
    labels[np.arange(len(roles)), ROLE.start + roles] = 1
    for head in LEVEL, CATEGORY:
        labels[:, head] /= labels[:, head].sum(1, keepdims=True).clip(1)
    return labels


def dmaste_reviews(data: Path, held_out: bool = False) -> list[dict]:
    files = sorted(data.glob("gold/products/*/tune.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    return [row for number, row in enumerate(rows) if (number % HELD_OUT == 0) == held_out]


def dmaste(data: Path, held_out: bool = False) -> list[Example]:
    rows, texts, opinions = dmaste_reviews(data, held_out), [], []
    for index, offset, text in sentences([row["text"] for row in rows]):
        review = rows[index]["text"]
        texts.append(text)
        opinions.append([_dmaste_opinion(review, label, offset) for label in rows[index]["opinions"]])
    return examples(texts, opinions, [None] * len(texts))


def _dmaste_opinion(review: str, label: dict, offset: int) -> Opinion:
    target, words = (_bytes(review, label[part], offset) for part in ("target", "words"))
    return Opinion(target, words, _POLARITIES[label["polarity"]], None)


def _bytes(text: str, span: Span | None, offset: int = 0) -> Span | None:
    return span and (len(text[: span[0]].encode()) - offset, len(text[: span[1]].encode()) - offset)


def model_labelled(texts: list[str], lines: list[str]) -> list[Example]:
    """Examples from lines in the format of labels/README.md. One that misquotes its sentence is left out."""
    parsed = [(text, *said) for text, line in zip(texts, lines, strict=True) if (said := parse(text, line))]
    return examples(*map(list, zip(*parsed, strict=True)))


def parse(text: str, line: str) -> tuple[list[Opinion], str] | None:
    flags, listed = re.fullmatch(r"\s*(?:([cpx]{1,3})(?:\s+|$))?(.*)", line).groups("")
    opinions = []
    for entry in filter(str.strip, listed.split(";")):
        fields = [field.strip() for field in entry.split("|")]
        if len(fields) != 4 or not re.fullmatch("[+-]?[0-3]", fields[2]) or fields[3] not in CATEGORIES:
            return None
        words = _find(text, fields[1], 0)
        target = _find(text, fields[0], words[0] if words else 0)
        if (fields[0] and not target) or not (target or words):
            return None
        opinions.append(Opinion(_bytes(text, target), _bytes(text, words), (int(fields[2]),), fields[3]))
    return opinions, flags


def _find(text: str, phrase: str, near: int) -> Span | None:
    found = phrase and [m.span() for m in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.I)]
    return min(found, key=lambda span: abs(span[0] - near)) if found else None
