"""saywhy's side of speed.py. Each task runs in a process of its own."""

import itertools
import statistics
import time

import polars as pl
from measuring import median_ms, serve_tasks

import saywhy
from saywhy.data import read_catalog, read_reviews
from saywhy.fitting import prepare
from saywhy.mining import Mining

REQUESTS = [
    "quiet, near the beach, with the kids",
    "friendly staff and a good breakfast",
    "not too expensive, no smoking",
    "romantic with a great view",
    "fast wifi for a business trip",
    "free parking close to the station",
    "a big bathroom and comfortable beds",
]
# Enough of them to push the requests' wishes out of the model's memory of recent ones
OTHER_WISHES = [
    f"{quality} {thing}"
    for quality in ("modern", "tiny", "old", "lovely", "dark", "new")
    for thing in ("lobby", "garden", "gym", "lift", "balcony", "shower", "lounge", "carpet")
]


def varied_queries(path, contexts, count):
    """Users as often as they review, two in three with a context."""
    users = (
        pl.read_parquet(path, columns=["user"])["user"]
        .drop_nulls()
        .sample(count, with_replacement=True, seed=0)
    )
    asked = itertools.cycle([*contexts, *[None] * max(len(contexts) // 2, 1)])
    return [{"user": user, "context": context} for user, context in zip(users, asked, strict=False)]


def mining(path, miner):
    """From text to opinions, with tagging and learning; and with all else that a fit takes from the text."""
    from saywhy.mining.pipeline import opinions_table, sample
    from saywhy.text.tokenize import tokenize

    reviews = read_reviews(path)
    catalog, choices = read_catalog(None, reviews), Mining.of(miner=miner)
    tokens = sum(len(tokenize(column).word) for partition in reviews.partitions for column in partition())
    prepare(reviews.filter(pl.int_range(len(reviews), eager=True).to_numpy() < 200), catalog, choices)
    start, cpu = time.perf_counter(), time.process_time()
    opinions_table(reviews, choices.learn(sample(reviews, choices.sample_tokens)))
    seconds, opined = time.perf_counter() - start, time.process_time()
    prepare(reviews, catalog, choices)
    whole = time.process_time() - opined
    return {"rate": tokens / (opined - cpu), "cores": (opined - cpu) / seconds, "whole": tokens / whole}


def querying(path, folder):
    start = time.perf_counter()
    model = saywhy.load(folder)
    loading = time.perf_counter() - start
    queries = varied_queries(path, model.summary().contexts, 2_000)
    plain = median_ms(lambda query: model.recommend(**query), queries)
    worded = []
    for query in queries[:9]:
        for word in OTHER_WISHES:
            model.recommend(text=word)
        worded.append(median_ms(lambda text, query=query: model.recommend(text=text, **query), REQUESTS))
    return {"load": loading, "ms": plain, "text ms": statistics.median(worded)}


def method_fitting(path, items, spec):
    """The method's own fit, beyond mining."""
    from saywhy.methods import parse_method

    reviews = read_reviews(path)
    _, corpus = prepare(reviews, read_catalog(items, reviews), Mining.of(), mentions=True)
    start = time.perf_counter()
    parse_method(spec).fit(corpus)
    return {"seconds": time.perf_counter() - start}


if __name__ == "__main__":
    serve_tasks(mining, querying, method_fitting)
