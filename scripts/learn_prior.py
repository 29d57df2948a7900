"""Learn the polarity weights that ship with saywhy, from files of reviews with stars.

    python scripts/learn_prior.py ../shared/data/*/train.parquet

docs/mining.md credits the reviews that the shipped weights come from.
"""

import argparse
from pathlib import Path

import numpy as np

from saywhy.data import read_reviews
from saywhy.mining.learned.clauses import parse
from saywhy.mining.learned.polarity import PRIOR, own_seeds, save_prior
from saywhy.mining.learned.slots import Weights
from saywhy.mining.learned.teaching import fit, lessons
from saywhy.mining.pipeline import sample
from saywhy.mining.sample import Sample

TOKENS_PER_FILE = 15_000_000
LEAST_WEIGHT = 0.1


def learn_prior(files: list[Path]) -> Weights:
    samples = [Sample.of(sample(read_reviews(file), TOKENS_PER_FILE)) for file in files]
    everything = Sample.of([*samples])
    # Each file has its own seeds, and its own balance of praise and complaints.
    target = np.concatenate([lessons(own_seeds(), reviews, parse(reviews.tokens))[1] for reviews in samples])
    learned = fit(Weights.none(), everything, parse(everything.tokens), target)
    return Weights.of(learned.table(), LEAST_WEIGHT)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, default=PRIOR)
    arguments = parser.parse_args()
    weights = learn_prior(arguments.files)
    save_prior(weights, arguments.out)
    print(f"{len(weights.slots):,} weights, {arguments.out.stat().st_size:,} bytes")
