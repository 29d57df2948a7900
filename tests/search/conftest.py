import polars as pl
import pytest

import saywhy

# Invented: what a third of each hotel's reviews say. All have the same stars.
SAID = {
    "calm": "Our room was wonderfully quiet at night.",
    "loud": "Our room was not quiet at all.",
    "noisy": "The street outside was terribly noisy.",
    "shore": "Olé, the hotel is close to a lovely beach.",
    "inland": "Sadly the hotel is far from the beach.",
    "smoky": "The corridors stank of smoke, which was awful.",
    "dear": "The rooms are very expensive.",
    "fair": "The rooms are not expensive at all.",
    "garage": "We loved the free parking.",
    "green": "We loved the free concerts in the park.",
    "pets": "The hotel is a great place for our dog.",
    "pub": "We loved the Barking Dog next door.",
    "grill": "We loved the hot dogs.",
    "strict": "Dogs are not allowed.",
    "play": "The kids loved the great playground.",
    "coffee": "There is a lovely café downstairs.",
    "wishful": "I wish it had a café.",
    "guarded": "We felt very safe there.",
    "vault": "We put our passports in the safe.",
    "mixed": "The gym was excellent, but the staff were rude, awful and horrible.",
}
NAMES = {
    "calm": "Hotel Monaco Seattle",
    "shore": "Hotel Monaco Portland",
    "coffee": "L'Hôtel du Café",
    "pub": "Bob's Inn",
    "new": "Lighthouse Lodge",
}
CITIES = {
    "calm": "Seattle Washington",
    "loud": "Seattle Washington",
    "shore": "Portland Oregon",
    "new": "Oslo",
}


@pytest.fixture(scope="package")
def said():
    return SAID


@pytest.fixture(scope="package")
def hotels():
    rows = [
        (item, f"guest{n}", f"We stayed {n + 2} nights and had a good breakfast. {said * (n % 3 == 0)}")
        for item, said in SAID.items()
        for n in range(60)
    ]
    rows += [("lone", "ann", "So quiet. Quiet and perfect.")]
    reviews = pl.DataFrame(rows, ["item", "user", "text"], orient="row").with_columns(rating=5)
    items = [
        {
            "item": item,
            "name": NAMES.get(item),
            "city": CITIES.get(item, "Good Hope"),
            "price": {"dear": 300.0, "fair": 90.0}.get(item, 100.0),
            "bedrooms": 1.0 + (item == "play"),
            "tags": ["sauna", "no lift"] * (item == "new"),
        }
        for item in [*SAID, "lone", "new"]
    ]
    return saywhy.fit(reviews, pl.DataFrame(items), method="popular", domain="hotel")
