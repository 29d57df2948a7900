import pickle

import numpy as np
import polars as pl
import pytest

from saywhy.data.catalog import Catalog
from saywhy.mining.mentions import Names, link
from saywhy.text.tokenize import tokenize

NAMES = [
    "Reviewed Thing", "Home", "Glass Harbor", "Glass Harbor II", "Moth™ & Lantern (Remastered)", "Twin",
    "Twin", "Zed", "Zed: Origins", "Zed: Finale", "Nora Vale", None, "!!!",
]  # fmt: skip


def names_of(names):
    table = pl.DataFrame({"item": map(str, range(len(names))), "name": pl.Series(names, dtype=pl.String)})
    return Names.of(Catalog(table))


def batch(texts):
    return tokenize([part for text in texts for part in (None, text)])


def named(*texts):
    """The names that each text mentions, as a review of the first item."""
    mentions = link([names_of(NAMES).find(batch(texts))], np.zeros(len(texts), int), len(NAMES))
    return [[NAMES[item] for item in np.flatnonzero(row)] for row in mentions.toarray()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Slower than Glass Harbor, and slower than GLASS HARBOR again.", ["Glass Harbor"]),
        ("Like Glass Harbor I found it long.", ["Glass Harbor"]),
        ("I prefer Glass Harbor 2.", ["Glass Harbor II"]),
        ('Try "Moth and Lantern" first.', ["Moth™ & Lantern (Remastered)"]),
        ("It is shorter than Zed - Origins.", ["Zed: Origins"]),
        ("It reminds me of Home.", ["Home"]),
        ("I played it at home.", []),
        ("Home is where I played it.", []),
        ("It reminds me of Long Way Home.", []),
        ("It reminds me of Home of the Brave.", []),
        ("It reminds me of Return of the Glass Harbor.", []),
        ("I prefer Glass Harbor 3.", []),
        ("I prefer Glass Harbors.", []),
        ("I broke a Glass. Harbor levels are dull.", []),
        ("It is no Twin.", []),
        ("It is no Zed.", []),
        ("The best song is Glass Harbor.", []),
        ("I love Reviewed Thing.", []),
        ("", []),
    ],
)
def test_a_mention_is_a_title_that_stands_alone(text, expected):
    assert named(text) == [expected]


def test_a_name_that_is_mostly_an_ordinary_word_is_not_trusted():
    assert named("It is longer than Home.", "I stayed home.", "No place like home.") == [[], [], []]


def test_a_name_with_other_uses_must_be_seen_to_stand_for_an_item():
    assert named("We went Home.", "I stayed home.") == [[], []]
    assert named("It is a longer game than Home.", "I stayed home.") == [["Home"], []]


def test_the_name_of_a_person_is_not_trusted():
    assert named("I adore Nora Vale.", "It was written by Nora Vale.") == [[], []]


def test_a_name_that_is_never_quoted_is_not_trusted_where_titles_are():
    found = named(*['It beats "Glass Harbor".'] * 5, *["I adore Nora Vale."] * 5)
    assert found == [["Glass Harbor"]] * 5 + [[]] * 5


def test_a_name_is_a_part_of_the_item_whose_reviewers_call_it_one():
    texts = ["The best song is Glass Harbor.", *["It is longer than Glass Harbor."] * 6]
    mentions = link([names_of(NAMES).find(batch(texts))], np.array([0, 0, 1, 1, 1, 1, 1]), len(NAMES))
    assert mentions.nonzero()[0].tolist() == [2, 3, 4, 5, 6]


def test_partitions_add_up_to_the_whole():
    texts = ["We went Home.", "Not Glass Harbor.", "I stayed home.", "at home", "Get Glass Harbor II now."]
    names, reviewed = pickle.loads(pickle.dumps(names_of(NAMES))), np.zeros(len(texts), int)
    whole = link([names.find(batch(texts))], reviewed, len(NAMES))
    parts = link([names.find(batch(part)) for part in (texts[:2], [], texts[2:])], reviewed, len(NAMES))
    assert parts.toarray().tolist() == whole.toarray().tolist()
    assert whole.nonzero()[0].tolist() == [1, 4]


def test_no_names_and_no_reviews():
    assert link([names_of([None]).find(batch(["Not Glass Harbor."]))], np.zeros(1, int), 1).nnz == 0
    assert link([], np.zeros(0, int), 3).shape == (0, 3)
