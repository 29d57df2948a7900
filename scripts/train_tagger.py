"""Train the part-of-speech tagger on Universal Dependencies English-EWT (CC BY-SA 4.0), and measure it.

python scripts/train_tagger.py FOLDER    # holding train.conllu.gz, dev.conllu.gz and test.conllu.gz
"""

import argparse
import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from saywhy.arrays import Array, Strings, bounds_of, owners
from saywhy.text.scanner import scan
from saywhy.text.tagger import REACH, STATES, TAGS, WEIGHTS, WINDOW, Tagger, default_tagger, features
from saywhy.text.tokens import Tag

PENN = {"NN": Tag.NOUN, "JJ": Tag.ADJECTIVE, "RB": Tag.ADVERB, "VB": Tag.VERB}
# The features that count at each place in the window: all for the word itself, fewer further away.
USED = [[0, 3], [0, 1, 2, 3, 4], list(range(10)), [0, 1, 2, 3, 4], [0, 3]]
COSTS = (0.06, 0.12, 0.25)
SMALLEST_WEIGHT = 3  # Of 127; smaller ones take up much of the file and decide little.


class Treebank(NamedTuple):
    words: list[str]
    word: Array
    capital: Array
    sentence_bounds: Array
    tag: Array
    review: Array  # bool per token: whether it is in the reviews genre


def read(path: Path) -> Treebank:
    rows, lengths = [], []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        review = "# sent_id = reviews" in block
        fields = [line.split("\t") for line in block.split("\n")]
        sentence = [(f[1], PENN.get(f[4][:2], Tag.OTHER), review) for f in fields if f[0].isdigit()]
        rows += sentence
        lengths.append(len(sentence))
    spellings, tags, reviews = zip(*rows, strict=True)
    words, word = np.unique(forms(spellings), return_inverse=True)
    capital = np.array([spelling[0].isupper() for spelling in spellings])
    return Treebank(
        words.tolist(), word.astype(np.int32), capital, bounds_of(lengths), np.array(tags), np.array(reviews)
    )


def forms(spellings: tuple[str, ...]) -> list[str]:
    """The treebank's words as the scanner would spell them."""
    found = scan(Strings.of(spellings))
    return [
        found.words[found.word[first]]
        if last - first == 1 and spelling != "-"
        else spelling.lower().replace("’", "'").removesuffix(".")
        for spelling, first, last in zip(spellings, found.bounds[:-1], found.bounds[1:], strict=True)
    ]


def shifted(values: Array, bank: Treebank, by: int, beyond: int) -> Array:
    sentence = owners(bank.sentence_bounds)
    return np.where(np.roll(sentence, -by) == sentence, np.roll(values, -by), beyond)


def train(bank: Treebank, cost: float) -> dict[str, Array]:
    buckets, rows = np.unique(features(bank.words), return_inverse=True)
    columns = [
        rows[shifted(bank.word, bank, place - REACH, len(bank.words))][:, used] * WINDOW + place
        for place, used in enumerate(USED)
    ]
    before, previous = (shifted(bank.tag, bank, by, TAGS) for by in (-2, -1))
    n_columns = len(buckets) * WINDOW
    columns.append(n_columns + ((before * (TAGS + 1) + previous) * 2 + bank.capital)[:, None])
    cells = np.hstack(columns).astype(np.int32)
    bounds = np.arange(0, cells.size + 1, cells.shape[1], dtype=np.int32)
    matrix = csr_array((np.ones(cells.size), cells.ravel(), bounds), shape=(len(cells), n_columns + STATES))
    model = LinearSVC(C=cost, multi_class="crammer_singer", fit_intercept=False, tol=0.05, random_state=0)
    weights = model.fit(matrix, bank.tag).coef_.T
    weights = np.round(weights * 127 / np.abs(weights).max())
    votes = weights[:n_columns].reshape(len(buckets), WINDOW * TAGS).astype(np.int8)
    votes[np.abs(votes) < SMALLEST_WEIGHT] = 0
    kept = votes.any(axis=1)
    states = np.ascontiguousarray(weights[n_columns:], np.int16)
    return {"buckets": buckets[kept], "weights": np.ascontiguousarray(votes[kept]), "states": states}


def accuracy(tagger: Tagger, bank: Treebank) -> tuple[float, float]:
    """On all genres, and on reviews."""
    right = tagger.tag(bank.words, bank.word, bank.capital, bank.sentence_bounds) == bank.tag
    return right.mean(), right[bank.review].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--measure", action="store_true", help="only measure the weights that ship")
    args = parser.parse_args()
    if not args.measure:
        bank, dev = read(args.folder / "train.conllu.gz"), read(args.folder / "dev.conllu.gz")
        trials = []
        for cost in COSTS:
            arrays = train(bank, cost)
            overall, reviews = accuracy(Tagger.of(**arrays), dev)
            print(f"dev, C = {cost}: {overall:.2%} of all tokens, {reviews:.2%} of reviews")
            trials.append((overall, arrays))
        np.savez_compressed(WEIGHTS, **max(trials, key=lambda trial: trial[0])[1])
    overall, reviews = accuracy(default_tagger(), read(args.folder / "test.conllu.gz"))
    print(f"test: {overall:.2%} of all tokens, {reviews:.2%} of reviews")


if __name__ == "__main__":
    main()
