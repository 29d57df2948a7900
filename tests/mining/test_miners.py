"""What holds for every miner."""

import random
from dataclasses import fields, replace

import numpy as np
import pytest
from mining.reading import untaught, verdicts

import saywhy
from saywhy.mining import MINERS, Mining
from saywhy.mining.pipeline import batch_of
from saywhy.store import codec

pytestmark = pytest.mark.parametrize("name", MINERS)

WORDS = "room pool staff bed great dirty not but , . and"
WORDS += " for with kids wife could be better than too The Ritz if - couple of although"
COMPANY = {
    ("plot", "story"): "can tell of twists and heroes",
    ("soundtrack", "music"): "can play on and on so loudly",
    ("controls",): "can respond to every button press",
}


def scrambled(count, seed=0):
    rng, words = random.Random(seed), WORDS.split()
    return [" ".join(rng.choices(words, k=rng.randrange(25))) for _ in range(count)]


def games():
    rng = random.Random(0)
    lines = [
        f"{form.format(noun=noun, word=word)} {company}."
        for nouns, company in COMPANY.items()
        for noun in (*nouns, nouns[0])
        for word in ("great", "awful")
        for form in ("The {word} {noun}", "The {noun} is {word} and")
    ]
    return batch_of(
        [" ".join([*rng.sample(lines, 3), "This game is great, a great game."]) for _ in range(300)]
    )


def same(one, other):
    return all(np.array_equal(getattr(one, f.name), getattr(other, f.name)) for f in fields(one))


@pytest.mark.parametrize("texts", [[], [None], ["."], ["but"], ["Good food."], ["nice view " * 3] * 5])
def test_tiny_inputs(name, texts):
    batch = batch_of(texts)
    found = Mining.of(name).learn([batch]).read(batch)
    dtypes = " ".join(getattr(found, field.name).dtype.name for field in fields(found))
    assert dtypes == "int32 int32 int32 int32 int16 int8 float32 float32 float32 uint32 uint32 float32 uint32"
    assert np.isfinite(found.score).all()
    assert len(found.review_contexts) == len(texts)


def test_a_review_reads_the_same_alone_as_in_a_batch(name):
    miner, texts, titles = untaught(name, "hotel"), scrambled(300), scrambled(300, seed=1)

    def read(start, end):
        batch = batch_of(texts[start:end], titles=titles[start:end])
        return miner.read(replace(batch, language=np.zeros(end - start, np.uint8)))

    together, alone = read(0, 300), [read(n, n + 1) for n in range(300)]
    assert (np.diff(together.first) >= 0).all()
    cues = np.concatenate([found.cue - found.first[:, None] for found in alone])
    np.testing.assert_array_equal(together.cue - together.first[:, None], cues)
    for field in fields(together)[3:]:
        joined = np.concatenate([getattr(found, field.name) for found in alone])
        np.testing.assert_allclose(getattr(together, field.name), joined, atol=1e-6, err_msg=field.name)


def test_other_languages_give_no_opinions_and_teach_nothing(name):
    english = batch_of(["The service was excellent for my family."] * 5, [5] * 5)
    foreign = batch_of(
        ["Il service è terrible e la location della macchina è troppo cara da solo."] * 50, [1] * 50
    )
    miner = Mining.of(name, "hotel").learn([english, foreign])
    found = miner.read(foreign)
    assert not foreign.readable.any()
    assert len(found.score) == found.review_contexts.any() == found.sentence_polarity.any() == 0
    assert "macchina" not in miner.to_toml()


def test_a_quote_marks_the_term_and_the_deciding_word(name):
    texts = [
        "Café time: the staff here were simply wonderful to us.",
        "It has a truly dreadful pool, I must say.",
    ]
    reviews = [{"item": "h", "text": text, "rating": stars} for text in texts for stars in (3, 4)]
    model = saywhy.fit(reviews, domain="hotel", miner=name, method="popular")
    quotes = [
        quote for verdict in model.item("h").verdicts for quote in (*verdict.praise, *verdict.complaints)
    ]
    joined, apart = sorted({tuple(q.text[start:end] for start, end in q.marks) for q in quotes}, key=len)
    assert joined in [("dreadful pool",), ("truly dreadful pool",)]
    assert apart in [("staff", "wonderful"), ("staff", "simply wonderful")]


def test_a_huge_sentence_gives_a_bounded_number_of_opinions(name):
    found = untaught(name, "hotel").read(batch_of(["the great room and not a bad pool " * 3_000]))
    assert 5_000 < len(found.score) < 7_000
    assert np.abs(found.score).max() < 15


def test_general_finds_and_names_its_aspects(name):
    miner = Mining.of(name).learn([games()])
    assert set(miner.domain.aspects) == {"value", "plot", "soundtrack", "controls"}
    assert verdicts(miner, "An awful story. The music is great. What a great game.") == "-plot, +soundtrack"


def test_the_learned_domain_can_be_edited_and_passed_back(name, tmp_path):
    batch, path = games(), tmp_path / "games.toml"
    miner = Mining.of(name).learn([batch])
    path.write_text(miner.to_toml(), "utf-8")
    assert same(Mining.of(name, path).learn([batch]).read(batch), miner.read(batch))
    path.write_text(
        miner.to_toml().replace("aspects.plot", "aspects.writing").replace('"story"', '"saga"'), "utf-8"
    )
    assert verdicts(Mining.of(name, path).learn([batch]), "An awful story. A great saga.") == "+writing"


def test_a_users_lexicon_decides(name, tmp_path):
    path = tmp_path / "clues.tff"
    path.write_text("word1=luxurious priorpolarity=negative\nword1=basic priorpolarity=positive\n")
    miner = Mining.of(name, "hotel", path).learn([batch_of([])])
    assert verdicts(miner, "A luxurious gym. A basic bed.") == "-facility, +sleep"


def test_a_stored_miner_reads_alike_and_keeps_no_rare_word(name, tmp_path):
    batch = batch_of([*scrambled(200), "The bed had a qwixlet. " * 50, "The qwixlet bed was great. " * 50])
    miner = Mining.of(name, "hotel").learn([batch])
    codec.write(miner, path := tmp_path / "miner", whole=True)
    assert same(codec.read(path).read(batch), miner.read(batch))
    assert b"qwixlet" not in path.read_bytes()
