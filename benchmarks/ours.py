"""saywhy's side of speed.py. Each task runs in a process of its own."""

import itertools
import time
from pathlib import Path

import polars as pl
from measuring import median_ms, serve_tasks

import saywhy

# Each has words that no earlier one has, so that no cache can answer it.
REQUESTS = Path(__file__).with_name("invented_requests.txt").read_text("utf-8").splitlines()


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
    from saywhy.data import read_catalog, read_reviews
    from saywhy.fitting import prepare
    from saywhy.mining import Mining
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
    """Each request in words is asked once. It runs under earlier releases too."""
    start = time.perf_counter()
    model = saywhy.load(folder)
    loading = time.perf_counter() - start
    queries = varied_queries(path, model.summary().contexts, 2_000)
    plain = median_ms(lambda query: model.recommend(**query), queries)
    worded = [query | {"text": text} for query, text in zip(queries, REQUESTS, strict=False)]
    cpu = time.process_time()
    text = median_ms(lambda query: model.recommend(**query), worded)
    mean = 1e3 * (time.process_time() - cpu) / len(worded)  # With all that the first requests load
    return {"load": loading, "ms": plain, "text ms": text, "text mean cpu ms": mean}


def method_fitting(path, items, spec):
    """The method's own fit, beyond mining."""
    from saywhy.data import read_catalog, read_reviews
    from saywhy.fitting import prepare
    from saywhy.methods import parse_method
    from saywhy.mining import Mining

    reviews = read_reviews(path)
    _, corpus = prepare(reviews, read_catalog(items, reviews), Mining.of(), mentions=True)
    start = time.perf_counter()
    parse_method(spec).fit(corpus)
    return {"seconds": time.perf_counter() - start}


if __name__ == "__main__":
    serve_tasks(mining, querying, method_fitting)
