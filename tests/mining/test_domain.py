import subprocess
import sys

import pytest

from saywhy.errors import SaywhyError
from saywhy.mining import Mining
from saywhy.mining.domain_files import BUILT_IN, read_domain, to_toml
from saywhy.mining.lexicon import own_lexicon, read_lexicon
from saywhy.mining.pipeline import batch_of

COMMON = (
    "couple",
    "friends",
    "solo",
    "business",
    "family",
    "birthday",
    "anniversary",
    "promotion",
    "holiday",
)


def written(tmp_path, text, name="mine.toml"):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_the_papers_aspects_and_contexts():
    hotel, restaurant = read_domain("hotel"), read_domain("restaurant")
    assert " ".join(hotel.aspects) == "value location room cleanliness sleep service facility food"
    assert restaurant.aspects == ("value", "food", "atmosphere", "service", "location")
    assert hotel.contexts == COMMON
    assert restaurant.contexts == (*COMMON, "breakfast", "lunch", "brunch", "afternoon-tea", "dinner")
    assert hotel.aspect_words["facility"].seeds == ("facility", "wifi", "pool", "gym")


def test_names_keywords_and_any_case_are_accepted():
    domain = read_domain("restaurant")
    assert domain.context_names(domain.context_bits(["Kids", "COLLEAGUE", "family"])) == [
        "business",
        "family",
    ]
    assert domain.context_bits(["afternoon tea"]) == domain.context_bits(["afternoon-tea"]) == 1 << 12
    assert domain.context_bits([]) == 0
    assert domain.aspect_index("Service") == domain.aspect_index("waiters") == 3


def test_an_unknown_name_lists_the_valid_ones():
    domain = read_domain("hotel")
    with pytest.raises(SaywhyError, match="unknown context 'pets': choose from couple, friends, solo"):
        domain.context_bits(["pets"])
    with pytest.raises(SaywhyError, match="unknown aspect or topic '': choose from value, location"):
        domain.aspect_index("")


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Family with young children", ["family"]),
        ("TRAVELLED_ON_BUSINESS", ["business"]),
        ("Leisure trip, Couple", ["couple", "holiday"]),
        ("FamilyLeisure", ["family", "holiday"]),
        ("Solo traveler", ["solo"]),
        ("Group", ["friends"]),
        ("n/a", []),
    ],
)
def test_values_of_a_context_column(label, expected):
    domain = read_domain("hotel")
    assert domain.context_names(domain.contexts_in(label)) == expected


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_domain_survives_being_written_out(name, tmp_path):
    assert read_domain(written(tmp_path, to_toml(read_domain(name)))) == read_domain(name)


def test_a_users_file_in_its_short_and_long_forms(tmp_path):
    text = """
    [aspects]
    grip = ["grip", "handle"]
    "battery life" = {}
    weight = { seeds = "weight, heft", implied = ["too|very heavy", "café \\"noir\\""] }
    [contexts]
    outdoors = ["camping", "hiking"]
    """
    domain = read_domain(written(tmp_path, text))
    assert (domain.name, domain.aspects, domain.contexts) == (
        "mine",
        ("grip", "battery life", "weight"),
        ("outdoors",),
    )
    assert domain.aspect_words["battery life"].seeds == ("battery life",)
    assert domain.aspect_index("very heavy") == domain.aspect_index("heft") == 2
    assert read_domain(written(tmp_path, to_toml(domain))) == domain


def test_extending_adds_to_a_built_in_domain(tmp_path):
    domain = read_domain(written(tmp_path, 'extends = "hotel"\n[aspects]\npets = ["dog"]\nroom = ["yurt"]'))
    assert domain.aspects == (*read_domain("hotel").aspects, "pets")
    assert domain.aspect_words["room"].seeds == ("room", "size", "bathroom", "yurt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[aspects", "line 1|end of document"),
        (b"\xff\xfe", "utf-8"),
        ("", "no aspects"),
        ("aspects = 3", "aspects must be a table"),
        ("colour = 1", "unknown key colour: choose from name"),
        ("[aspects.a]\nseed = []", "unknown key aspects.a.seed: choose from seeds"),
        ("[aspects]\na = [1]", "aspects.a.seeds must be a list of words"),
        ("[aspects.a]\nattribute = 1", "true or false"),
        ("[aspects.room]\n[aspects.Rooms]", "differ only"),
        ('[aspects.a]\n[contexts."x,y"]', "without commas"),
        ('extends = "boat"', "extends must be one of hotel"),
        ('suitability = "b"\n[aspects.a]', "suitability must be one of the aspects: a"),
        ('[aspects.a]\n[contexts.x]\nincludes = "y"', "must name other contexts"),
        ("".join(f"[aspects.a{n}]\n" for n in range(65)), "1 to 64 aspects"),
        ("[aspects.a]\n" + "".join(f"[contexts.c{n}]\n" for n in range(33)), "at most 32 contexts"),
        (f'[aspects]\na = "{"x|y " * 40}"', "more than 100,000 phrases"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_cause(text, cause, tmp_path):
    with pytest.raises(SaywhyError, match=f"^domain file .*mine.toml: .*({cause}).*$"):
        read_domain(written(tmp_path, text))


def test_unknown_choices(tmp_path):
    with pytest.raises(SaywhyError, match="one of auto, hotel, restaurant"):
        Mining.of(domain="hotels")
    with pytest.raises(SaywhyError, match="choose from learned, paper"):
        Mining.of(miner="best")
    with pytest.raises(SaywhyError, match="cannot read lexicon"):
        Mining.of(lexicon=tmp_path / "absent.tff")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("We stayed two nights and our room faced the sea.", "hotel"),
        ("The waiter brought a menu and we ordered fish.", "restaurant"),
        ("I read this novel in a day and the last chapter surprised me.", "book"),
        ("It arrived quickly and works as it should.", "product"),
        ("The second level has too many enemies.", "general"),
    ],
)
def test_auto_picks_by_vocabulary_and_says_which(text, name, caplog):
    caplog.set_level("INFO", "saywhy")
    assert Mining.of().learn([batch_of([text])]).domain.name == name
    assert f"Domain: {name}" in caplog.text


def test_mpqas_format(tmp_path):
    line = "type=weaksubj len=1 word1={} pos1=adj stemmed1=n priorpolarity={}\n".format
    text = line("snug", "positive") + line("poky", "negative") + line("tall", "neutral") + line("odd", "both")
    assert read_lexicon(written(tmp_path, text, "clues.tff")).signs() == {"snug": 1, "poky": -1}


def test_hu_and_lius_format_reads_both_lists_from_either(tmp_path):
    positive = written(tmp_path, "; A comment\r\n\r\nSnug\r\n", "positive-words.txt")
    with pytest.raises(SaywhyError, match=r"negative-words\.txt"):
        read_lexicon(positive)
    negative = written(tmp_path, b";\npoky\nna\xefve\n", "negative-words.txt")
    assert read_lexicon(positive) == read_lexicon(negative)
    assert read_lexicon(negative).signs().items() >= {("snug", 1), ("poky", -1)}
    with pytest.raises(SaywhyError, match="no opinion words"):
        read_lexicon(written(tmp_path, "snug\n", "words.txt"))


def test_no_word_of_our_own_has_both_signs():
    assert not set(own_lexicon().positive) & set(own_lexicon().negative)


def test_importing_the_miners_does_not_import_numba():
    code = "import sys, saywhy.mining; sys.exit('numba' in sys.modules or 'scipy.linalg' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
