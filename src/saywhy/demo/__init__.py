"""Invented hotel reviews, from a seeded generator."""

import random
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files
from typing import Any

import polars as pl

AT_HOME = 6  # How many times likelier guests are to choose a hotel made for their kind of trip


@dataclass(frozen=True)
class Hotel:
    item: str
    name: str
    city: str
    price: int
    kind: str
    quality: dict[str, float]  # For each aspect, the chance that a guest likes it


def sample(reviews: int = 3_000, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The reviews and the hotels."""
    phrases = tomllib.loads(files(__name__).joinpath("phrases.toml").read_text(encoding="utf-8"))
    chance = random.Random(seed)
    hotels = _hotels(phrases, chance)
    kinds = list(phrases["hotels"])
    weights = {
        trip: [sum(h.quality.values()) ** 2 * (AT_HOME if h.kind == trip else 1) for h in hotels]
        for trip in kinds
    }
    rows = []
    for _ in range(reviews):
        guest = chance.randrange(max(reviews // 3, 1))
        trip = kinds[guest % len(kinds)] if chance.random() < 0.75 else chance.choice(kinds)
        [hotel] = chance.choices(hotels, weights[trip])
        rating, text = _review(hotel, trip, phrases, chance)
        day = date(2024, 1, 1) + timedelta(chance.randrange(1_000))
        rows.append({"user": f"u{guest}", "item": hotel.item, "rating": rating, "text": text, "time": day})
    catalogue = [{"item": h.item, "name": h.name, "city": h.city, "price": h.price} for h in hotels]
    return pl.DataFrame(rows), pl.DataFrame(catalogue)


def _hotels(phrases: dict[str, Any], chance: random.Random) -> list[Hotel]:
    hotels: list[Hotel] = []
    for kind, style in phrases["hotels"].items():
        for place, name in enumerate(style["names"]):
            usual = dict.fromkeys(style["strong"], 0.92) | dict.fromkeys(style["weak"], 0.45)
            care = chance.gauss(0, 0.07)
            quality = {
                a: min(chance.gauss(usual.get(a, 0.76) + care, 0.07), 0.97) for a in phrases["aspects"]
            }
            city = phrases["cities"][place % len(phrases["cities"])]
            price = round(style["price"] * chance.uniform(0.8, 1.25))
            hotels.append(Hotel(f"h{len(hotels) + 1}", name, city, price, kind, quality))
    return hotels


def _review(hotel: Hotel, trip: str, phrases: dict[str, Any], chance: random.Random) -> tuple[int, str]:
    suited = hotel.kind == trip
    topics = [*phrases["aspects"], *phrases["hotels"][trip]["strong"] * 2]
    sentences, verdicts = [], []
    for aspect in dict.fromkeys(chance.sample(topics, chance.randint(3, 6))):
        said = phrases["aspects"][aspect]
        verdicts.append(chance.random() < hotel.quality[aspect] - (0 if suited else 0.15))
        praise = said[trip] if suited and trip in said and chance.random() < 0.8 else said["good"]
        sentences.append(chance.choice(praise if verdicts[-1] else said["bad"]))
    rating = min(max(round(chance.gauss(1 + 4 * sum(verdicts) / len(verdicts), 0.4)), 1), 5)
    if chance.random() < 0.8:
        sentences.insert(
            0, chance.choice(phrases["openings"][trip]).format(nights=chance.choice(["two", "three", "five"]))
        )
    if rating != 3 and chance.random() < 0.5:
        sentences.append(chance.choice(phrases["closings"]["good" if rating > 3 else "bad"]))
    return rating, " ".join(sentences)
