import polars as pl
import pytest

from saywhy.arrays import owners
from saywhy.mining.batches import batch_of
from saywhy.mining.quotability import quotability

GOOD = "The room was bright and the bed was soft."


def quotabilities(text, title=None):
    batch = batch_of([text], titles=[title])
    return quotability(
        pl.Series([title, text], dtype=pl.String), batch, owners(batch.tokens.text_bounds)
    ).tolist()


@pytest.mark.parametrize(
    "private",
    [
        "Call the lovely owner on (555) 010-4477 for a deal.",
        "Call the lovely owner on 555.010.4477 for a deal.",
        "Ring the owner on +44 20 7946 0000.",
        "Ring the owner on 555. 010. 4477 for a fine deal.",
        "Ring the owner on 555\xa0010\xa04477 for a fine deal.",
        "Ring the nice owner on 555-0104 today.",
        "Write to me for photos at ann.Lee@example.Org if you like them.",
        "Write to me for photos at ann&#64;example.org if you like.",
        "Write to me for photos at ann @ example.org if you like.",
        "Write to me for photos at ann (at) example (dot) org if you like.",
        "Write to me for photos at ann at example dot org if you like.",
        "Our 😀\0 photos are at https://example.org/A.B?c=D for all to see.",
        "Our photos are at photos.example.com and they are lovely.",
        "Our photos are at example .com and they are lovely.",
        "My name is Ann Lee and I loved the pool.",
    ],
)
def test_no_piece_of_a_sentence_with_contact_details_is_quoted(private):
    first, *middle, last = quotabilities(f"{GOOD} {private} {GOOD}")
    assert first == last == 255
    assert set(middle) == {0}


@pytest.mark.parametrize(
    "ending",
    [
        "We will be back - Ann Lee",
        "Thanks for reading, regards Ann and Bob.",
        "Cheers, ann",
        "Thanks for reading and take care,Ann",
        "Ann Lee, Leeds.",
        "\n\nAnn",
        "~Ann",
        "Highly recommended Ann from Leeds",
    ],
)
def test_a_sign_off_is_not_quoted(ending):
    first, *rest = quotabilities(f"{GOOD} {ending}")
    assert first == 255
    assert set(rest) == {0}


@pytest.mark.parametrize(
    "text",
    [
        "Great!",
        "Sturdy.",
        "We paid $1,250.50 for 3 nights on 12/25/2019.",
        "Breakfast starts @ 7 and is good.",
    ],
)
def test_ordinary_sentences_may_be_quoted(text):
    assert min(quotabilities(text)) > 0


def test_titles_other_languages_and_overlong_sentences_are_not_quoted():
    assert quotabilities(GOOD, title=GOOD) == [0, 255]
    assert quotabilities("La camera è molto bella e il letto è comodo.") == [0]
    assert quotabilities(f"{GOOD} {GOOD} Questo è molto buono e anche più bello.") == [255, 255, 0]
    assert quotabilities("It was " + "very " * 60 + "nice.") == [0]


@pytest.mark.parametrize(
    "worse",
    [
        "But the room was bright and the bed was soft.",
        "the room was bright and the bed was soft",
        "THE ROOM WAS BRIGHT AND THE BED WAS SOFT.",
        "The room was <b>bright</b> and the bed was soft.",
        "The room was &quot;bright&quot; and the bed was soft.",
        "The room (was bright and the bed was soft.",
        "Soft bed.",
    ],
)
def test_a_plain_whole_sentence_reads_best(worse):
    assert 0 < quotabilities(worse)[0] < quotabilities(GOOD)[0]
