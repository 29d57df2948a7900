"""Time what a fitted model does, through the library, the command line and HTTP. It works on a copy."""

import argparse
import json
import random
import shutil
import tempfile
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import polars as pl
from measuring import SAYWHY, TOKEN, header, median_ms, row, run, served

import saywhy
from saywhy.data import read_reviews

CALLS, RUNS = 41, 3  # In a warm process; and processes


class Feature(NamedTuple):
    name: str
    ask: Callable[[], Any]  # A new input for each call, so that no cache answers it
    call: Callable[[Any], object]
    command: Callable[[Any], list[object]] | None
    request: Callable[[Any], tuple[str, Any]]  # The path, and a POST's body
    calls: int = CALLS


def features(model, reviews, scratch):
    summary, chance = model.summary(), random.Random(0)
    contexts, aspects = summary.contexts, summary.aspects
    conditions = [f"{field.name}={value}" for field in summary.fields for value in field.values]
    low, high = summary.scale

    def any_review():
        return chance.choice(reviews)

    def wishes():
        """Three runs of two words from reviews: as common as reviewers' words are."""
        texts = [any_review()["text"].split() for _ in range(3)]
        return ", ".join(" ".join(words[chance.randrange(len(words)) :][:2]) for words in texts)[:500]

    def new_reviews(count):
        fresh = [{role: any_review()[role] for role in ("user", "item", "text")} for _ in range(count)]
        return [review | {"rating": chance.choice([low, high])} for review in fresh]

    def saved(records):
        (scratch / "input.json").write_text(json.dumps(records))
        return scratch / "input.json"

    def flags(ask):
        values = ask | {"reviews": saved(ask["reviews"])} if "reviews" in ask else ask
        return [f"--{key.replace('_', '-')}={value}" for key, value in values.items()]

    def get(path):
        return lambda ask: (f"{path}?{urlencode(ask)}", None)

    def listed(name, **fields):
        return Feature(
            name,
            lambda: {field: make() for field, make in fields.items()},
            lambda ask: model.recommend(**ask),
            lambda ask: ["recommend", *flags(ask)],
            lambda ask: ("/recommend", ask),
        )

    def shown(name, kind, make):
        return Feature(
            name,
            lambda: {kind: make()},
            lambda ask: getattr(model, kind)(**ask),
            lambda ask: ["show", *flags(ask)],
            get(f"/{kind}"),
        )

    def uncommanded(name, call, ask):
        return Feature(name, ask, lambda ask: getattr(model, call)(**ask), None, get(f"/{call}"))

    def any_quote():
        while not (quotes := model.quotes(item(), aspect=chance.choice(aspects))):
            pass
        return {"review": quotes[-1].review, "text": quotes[-1].text}

    user, item = (lambda role=role: any_review()[role] for role in ("user", "item"))
    yield listed("A user and a context", user=user, context=lambda: chance.choice(contexts))
    yield listed(
        "With a filter, a priority and diversity",
        user=user,
        where=lambda: chance.choice(conditions or [f"item!={item()}"]),
        care=lambda: chance.choice(aspects),
        diversity=lambda: 0.3,
    )
    yield listed("With a liked item", liked=item)
    yield listed(
        "With a quota and a boost, on a later page",
        user=user,
        at_most=lambda: f"{summary.fields[0].name if summary.fields else 'name'}=2",
        boost=lambda: f"rating>={chance.uniform(3, 5):.2f}:1",
        offset=lambda: 10 * chance.randrange(1, 5),
    )
    if {"latitude", "longitude"} <= {field.name for field in summary.fields}:
        yield listed("Near an item", near=item, within=lambda: chance.uniform(1, 10))
    yield listed("In another language", user=user, language=lambda: chance.choice(["fr", "de", "es", "nl"]))
    yield listed("In words", text=wishes)
    yield listed("With a visitor's three reviews", reviews=lambda: new_reviews(3))
    yield Feature(
        "1,000 queries in a batch",
        lambda: [{"user": user()} for _ in range(1_000)],
        model.recommend_batch,
        lambda ask: ["recommend", "--batch", saved(ask)],
        lambda ask: ("/recommend/batch", {"queries": ask}),
        RUNS,
    )
    yield Feature(
        "100 of them with reasons",
        lambda: [{"user": user()} for _ in range(100)],
        lambda ask: model.recommend_batch(ask, reasons=True),
        lambda ask: ["recommend", "--batch", saved(ask), "--reasons"],
        lambda ask: ("/recommend/batch", {"queries": ask, "reasons": True}),
        RUNS,
    )
    yield Feature(
        "Similar items",
        lambda: {"item": item()},
        lambda ask: model.similar(**ask),
        lambda ask: ["similar", "--", ask["item"]],
        get("/similar"),
    )
    yield Feature(
        "A question on an item",
        lambda: {"item": item(), "question": f"how is the {chance.choice(summary.topics)}?"},
        lambda ask: model.ask(**ask),
        lambda ask: ["ask", "--", *ask.values()],
        get("/ask"),
    )
    yield uncommanded("Items by name", "search", lambda: {"name": model.item(item(), quotes=0).name[:8]})
    yield uncommanded(
        "A page of quotes", "quotes", lambda: {"item": item(), "aspect": chance.choice(aspects)}
    )
    yield uncommanded("A quote's neighbours", "excerpt", any_quote)
    yield uncommanded("Example requests", "suggestions", dict)
    yield shown("An item's profile", "item", item)
    yield shown("A user's profile", "user", user)
    yield shown("A context's profile", "context", lambda: chance.choice(contexts))
    yield Feature("The summary", dict, lambda _: model.summary(), lambda _: ["show"], get("/summary"))

    # A change is paid for partly by the next query, which catches up with it.
    for name, count, calls in ("Adding a review", 1, 11), ("Adding 1,000 reviews", 1_000, 1):
        yield Feature(
            name,
            lambda count=count: new_reviews(count),
            lambda ask: (model.add_reviews(ask), model.recommend()),
            lambda ask: ["update", saved(ask)],
            lambda ask: ("/reviews", ask),
            calls,
        )
    yield Feature(
        "Adding 100 events",
        lambda: [{"user": user(), "item": item(), "kind": "click"} for _ in range(100)],
        lambda ask: (model.add_events(ask), model.recommend(ask[0]["user"])),
        lambda ask: ["update", "--events", saved(ask)],
        lambda ask: ("/events", ask),
        11,
    )
    yield Feature(
        "Withholding a quote",
        any_quote,
        lambda ask: (model.withhold(**ask), model.recommend()),
        lambda ask: ["withhold", "--", ask["review"]],
        lambda ask: ("/withhold", ask),
        11,
    )
    yield Feature(
        "Changing an item",
        lambda: [{"item": item(), "name": f"Name {chance.random()}"}],
        lambda ask: (model.update_items(ask), model.recommend()),
        lambda ask: ["update", "--items", saved(ask)],
        lambda ask: ("/items", ask),
        11,
    )
    yield Feature(
        "Forgetting a user",
        lambda: {"user": user()},
        lambda ask: (model.forget(**ask), model.recommend()),
        lambda ask: ["forget", *flags(ask)],
        lambda ask: ("/forget", ask),
        1,
    )


def fetch(connection, path, body):
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {content[:500]}")


def shown_time(ms):
    return f"{ms:.1f} ms" if ms < 9.95 else f"{ms:.0f} ms" if ms < 200 else f"{ms / 1e3:.2f} s"


def measure(feature, folder, address):
    def asks(count):
        return [feature.ask() for _ in range(count)]

    def command(ask):
        name, *arguments = feature.command(ask)
        run(SAYWHY, name, folder, *arguments)

    def request(ask):
        path, body = feature.request(ask)
        fetch(connection, path, body)
        if path in ("/reviews", "/events", "/withhold", "/items", "/forget"):
            fetch(connection, "/recommend", None)

    library = shown_time(median_ms(feature.call, asks(feature.calls)))
    process = shown_time(median_ms(command, asks(min(feature.calls, RUNS)))) if feature.command else ""
    connection = HTTPConnection(address.removeprefix("http://"))
    fetch(connection, "/recommend", None)
    row(feature.name, library, process, shown_time(median_ms(request, asks(feature.calls))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("reviews", help="some of those that it was fitted on")
    args = parser.parse_args()
    table = read_reviews(args.reviews).collect().select("user", "item", pl.col("text").str.strip_chars())
    table = table.drop_nulls().filter(pl.col("text") != "")
    reviews = table.sample(min(len(table), 20_000), seed=0).to_dicts()
    saywhy.load(args.model)  # Its index is built now, if this release has none.
    with tempfile.TemporaryDirectory(dir=Path(args.model).parent) as scratch:
        model = saywhy.load(folder := shutil.copytree(args.model, f"{scratch}/model"))
        with served(folder, "--workers", "1") as (_, address):
            header("What", "Library", "Command", "HTTP")
            for feature in features(model, reviews, Path(scratch)):
                model.recommend()  # It catches up with what the others have changed.
                measure(feature, folder, address)
