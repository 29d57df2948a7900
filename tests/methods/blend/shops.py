"""Invented reviews, mined as any are."""

import random
from datetime import date, timedelta

import numpy as np
import polars as pl

from saywhy.data import read_catalog, read_reviews
from saywhy.fitting import prepare
from saywhy.methods.blend.batch import Batch
from saywhy.methods.blend.interactions import Interactions
from saywhy.methods.blend.training import TrainingSet
from saywhy.mining import Mining

GENRES = {
    "folk": ["banjo", "fiddle", "ballad", "porch", "mandolin"],
    "jazz": ["trumpet", "swing", "quartet", "saxophone", "club"],
    "metal": ["riff", "thunder", "dragon", "scream", "amplifier"],
}
TEXTS = {1: "Awful and dirty.", 2: "A poor room.", 3: "A room.", 4: "A good room.", 5: "A wonderful room."}


def rated(item, **counts):
    """Reviews with no user: `rated("a", five=2, one=1)`."""
    stars = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
    return [
        {
            "review": f"{item} {name} {k}",
            "item": item,
            "rating": stars[name],
            "text": f"{TEXTS[stars[name]]} {k}",
        }
        for name, count in counts.items()
        for k in range(count)
    ]


def records(users=240, each=3, loyalty=0.9, seed=0):
    """Listeners who mostly keep to one genre, of twelve records each."""
    chance, rows = random.Random(seed), []
    for user in range(users):
        for _ in range(each):
            genre = list(GENRES)[user % 3] if chance.random() < loyalty else chance.choice(list(GENRES))
            words = chance.sample(GENRES[genre], 2)
            rows.append(
                {
                    "user": f"u{user}",
                    "item": f"{genre}{chance.randrange(12)}",
                    "rating": chance.choice([3, 4, 5, 5]),
                    "text": f"The {words[0]} and the {words[1]} are good.",
                    "time": date(2024, 1, 1) + timedelta(chance.randrange(700)),
                }
            )
    return rows


def corpus_of(reviews, items=None):
    reviews = read_reviews(pl.DataFrame(reviews))
    return prepare(reviews, read_catalog(items, reviews), Mining.of(miner="paper", domain="hotel"))[1]


def everything(corpus):
    return TrainingSet.of(Interactions.of(corpus))


def ask(corpus, users, contexts=0):
    queries = corpus.queries(np.array(users), np.full(len(users), contexts, np.uint32))
    return Batch(
        queries.history, queries.bounds, queries.contexts, everything(corpus).feedback_weights, corpus.n_items
    )


def features(signal, batch):
    """Those other than its priors, each times its factor."""
    found = signal.features(batch, [1] * (len(signal.WEIGHTS) - len(signal.priors())))
    return [feature and feature[0] * feature[1] for feature in found]
