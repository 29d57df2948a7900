import random

import numpy as np
import pytest

import saywhy
from saywhy.mining import Mining
from saywhy.mining.pipeline import batch_of

COMPANY = {
    ("wifi", "wi-fi"): "when I connected my laptop online",
    ("breakfast", "breakfast buffet"): "with eggs, coffee and fresh pastries",
    ("pool",): "for swimming with loungers in the sun",
    ("parking",): "in a garage for our car",
    ("staff",): "at check-in when we asked for help",
}


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    lines = [
        f"The {noun} was {word} {company}."
        for nouns, company in COMPANY.items()
        for noun in (*nouns, nouns[0])
        for word in ("excellent", "terrible")
    ]
    return [" ".join([*rng.sample(lines, 3), "This hotel is great."]) for _ in range(200)]


def test_synonyms_are_one_topic_under_the_commonest_name_and_the_item_is_none(texts):
    topics = Mining.of(domain="hotel").learn([batch_of(texts)]).domain.topics
    assert set(topics["wifi"]) == {"wi-fi"}
    assert topics["breakfast"] == ("breakfast buffet",)
    assert {"pool", "parking", "staff"} < set(topics) | {""}
    assert "hotel" not in topics


def test_a_domain_file_names_merges_and_drops_topics(texts, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "hotel"\nignore = ["parking"]\n[topics]\nleisure = ["pool", "breakfast"]')
    reviews = [{"item": "h", "text": text} for text in texts]
    found = dict(saywhy.mine(reviews, domain=path).select("term", "topic").rows())
    assert (found["pool"], found["breakfast"], found["parking"]) == ("leisure", "leisure", None)


def test_care_takes_a_topic():
    reviews = [
        {"item": item, "user": f"{item}{n}", "text": f"The wifi was {wifi}. The pool was {pool}."}
        for item, wifi, pool in [("a", "terrible", "superb"), ("b", "superb", "terrible")]
        for n in range(6)
    ]
    model = saywhy.fit(reviews, domain="hotel", method="popular")
    for topic, best in ("wifi", "b"), ("pool", "a"):
        first, second = model.recommend(care=topic)
        assert first.item == best
        assert (first.reasons[0].topic, np.sign(first.reasons[0].weight)) == (topic, 1)
        assert [reason.kind for reason in second.reasons if reason.topic == topic] == ["drawback"]


def test_auto_forces_no_domain_on_reviews_that_only_share_its_words():
    recipes = [
        "A delicious dinner, and the sauce was lovely.",
        "The crust was soggy, but a quick meal to eat.",
    ]
    domain = Mining.of().learn([batch_of(recipes * 20)]).domain
    assert domain.name == "general"
    assert {"sauce", "crust"} <= set(domain.topics)
