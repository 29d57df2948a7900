import html
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saywhy.text.phrases import split
from saywhy.text.sentences import LONGEST_SENTENCE
from saywhy.text.stems import stem
from saywhy.text.tokenize import tokenize


def forms(text):
    tokens = tokenize([text])
    return " ".join(tokens.words[word] for word in tokens.word)


def sentences(text):
    tokens, data = tokenize([text]), text.encode()
    return [data[tokens.start[a] : tokens.end[b - 1]].decode() for a, b in pairwise(tokens.sentence_bounds)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I DIDN’T, can't, won`t", "i did n't , ca n't , wo n't"),
        ("dont cant cannot isnt want front", "do n't ca n't can not is n't want front"),
        ("It\x92s Ann's; we'll o'clock kids' 'big'", "it 's ann 's ; we 'll o'clock kids ' ' big '"),
        ("$4.50, 1,200 at 10:30 p.m. 9.5/10 17th", "$ 4.50 , 1,200 at 10:30 p.m . 9.5 / 10 17th"),
        ("check-in - slow--very — odd", "check - in -- slow -- very -- odd"),
        ("Wow!!! Hm.... ok… :-) :( note:(a)", "wow ! hm ... ok ... :) :( note : ( a )"),
        ("“CAFÉ” 😀😀 ❤️ 好吃", '" café " 😀 ❤ 好 吃'),
        ("<p>a<BR/>b <a href='x'>c</a> [b]d[/b] [url=x]e[/url]</p>", "a b c d e"),
        ("<I am here> 1<2 [sic]", "< i am here > 1 < 2 [ sic ]"),
        (
            "&quot;caf&eacute;&#34; isn&#x27;t R&B; &amp; &#99999999;",
            '" café " is n\'t r & b ; & & # 99999999 ;',
        ),
        ("see https://a.example/b?c=1, www.a.example.", "see https://a.example/b?c=1 , www.a.example ."),
        ("soft\xadness\xa0no\0break", "softness no break"),
    ],
)
def test_forms(text, expected):
    assert forms(text) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Lee paid $4.50 at 3 p.m. on St. Mark's day.", " It rained."],
        ["nice bed.", "bad shower!", "would return"],
        ["Towels, soap, etc.", " All there."],
        ["It was fine... but small...", " Next time, no."],
        ['He said "never again."', " (Really!)", " We left."],
        ["It was hot (very hot!) and damp."],
        ["Pros", "\n- big", "\n- cheap", "\n\ncons"],
        ["This line is long enough that a program may have\nwrapped it here.", "<br>Done"],
        ["Booked on example.com with J. Smith."],
        ["Lovely stay", " We arrived late."],
    ],
)
def test_sentences(expected):
    assert sentences("".join(expected)) == [part.strip().removeprefix("<br>") for part in expected]


def test_a_sentence_has_a_limit():
    assert np.diff(tokenize(["so " * 600]).sentence_bounds).tolist() == [
        LONGEST_SENTENCE,
        LONGEST_SENTENCE,
        100,
    ]


def test_blank_texts_have_no_sentences():
    assert tokenize([None, "", " <br> ", "Hi", None]).text_bounds.tolist() == [0, 0, 0, 0, 1, 1]
    assert tokenize([]).words == []


def test_a_text_ends_the_same_whatever_follows():
    assert tokenize(["Hm... (", "Yes"]).text_bounds.tolist() == [0, 1, 2]


def test_offsets_are_bytes_in_each_text():
    tokens = tokenize(pl.Series(["one", "😀 Café &amp; tea"]))
    assert list(zip(tokens.start, tokens.end, strict=True)) == [(0, 3), (0, 4), (5, 10), (11, 16), (17, 20)]
    assert tokens.capital.tolist() == [False, False, True, False, False]


def test_stems():
    assert tokenize(["Ponies relational hopping"]).stems == ["poni", "relat", "hop"]
    assert len(set(stem(["park", "parking", "busy", "business"]))) == 4


def test_threads_agree():
    texts = [f"Room {n} wasn't cleaned properly." for n in range(500)]
    with ThreadPoolExecutor(4) as pool:
        results = {(*t.stems, t.word.tobytes(), t.tag.tobytes()) for t in pool.map(tokenize, [texts] * 8)}
    assert len(results) == 1


PIECES = [
    *"aAnNtTsé1 .,'’-:;()!?\n<>[]&#/=x😀\u200d\ufeff\x01…İ好",
    *[
        "n't",
        "<br>",
        "<a ",
        "[b]",
        "&amp;",
        "&#39;",
        "&#xD800;",
        "&#10;",
        "www.",
        "http://",
        "Mr",
        "We",
        "dont",
    ],
]
TEXTS = st.lists(st.none() | st.text() | st.lists(st.sampled_from(PIECES)).map("".join), max_size=4)


def check_invariants(texts):
    tokens = tokenize(texts)
    assert len(set(tokens.words)) == len(tokens.words) == len(tokens.stems) == len(set(tokens.word))
    assert all(word.split() == [word] for word in tokens.words)
    assert (np.diff(tokens.sentence_bounds) > 0).all()
    assert tokens.sentence_bounds[-1] == len(tokens.word)
    for text, (first, last) in zip(texts, pairwise(tokens.sentence_bounds[tokens.text_bounds]), strict=True):
        data, start, end = (text or "").encode(), tokens.start[first:last], tokens.end[first:last]
        assert (start < end).all()
        assert (end[:-1] <= start[1:]).all()
        assert (end <= len(data)).all()
        for a, b in zip(start, end, strict=True):
            data[a:b].decode()
        alone = tokenize([text])
        assert [alone.words[word] for word in alone.word] == [
            tokens.words[w] for w in tokens.word[first:last]
        ]
        assert alone.tag.tolist() == tokens.tag[first:last].tolist()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS)
def test_any_text_gives_sound_tokens_whatever_its_neighbours(texts):
    check_invariants(texts)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(min_codepoint=32, max_codepoint=126, exclude_characters="<[&")))
def test_plain_text_loses_nothing_and_reads_the_same_when_escaped(text):
    tokens = tokenize([text])
    assert "".join(text[a:b] for a, b in zip(tokens.start, tokens.end, strict=True)) == text.replace(" ", "")
    assert forms(html.escape(text)) == forms(text)


@pytest.mark.parametrize(
    "text",
    ["Didn’t pay 4.50 at 9 a.m. in the U.S", "cant, cannot, o'clock, we've", "www.a.org/b, co\u00adop 日本"],
)
def test_a_request_has_the_words_that_a_review_would(text):
    tokens = tokenize([text])
    assert [token.text for token in split(text)] == [tokens.words[word] for word in tokens.word]


def test_a_token_for_each_byte_fits():
    tokens = tokenize(["a,b;" * 50] * 20)
    assert [tokens.words[word] for word in tokens.word] == list("a,b;") * 1000
