import json

import pytest
from prometheus_client.parser import text_string_to_metric_families
from server.running import ask, items_of, tell

from saywhy import limits


@pytest.mark.parametrize(
    "query",
    [
        [],
        [
            ("user", "u7"),
            ("context", "family,holiday"),
            ("where", "city=Port Alder"),
            ("where", "price<=200"),
        ],
        [("text", "quiet, with a pool"), ("care", "room=2"), ("care", "value"), ("diversity", "0.5")],
        [("liked", "h1"), ("liked", "h2"), ("exclude", "h3")],
        [("user", "nobody")],
    ],
)
def test_get_gives_what_the_command_prints(reader, fitted_folder, run, query):
    _, printed, _ = run("recommend", fitted_folder, "--json", *(f"--{name}={value}" for name, value in query))
    assert reader.get("/recommend", params=query).json() == json.loads(printed)


@pytest.mark.parametrize(
    ("path", "parameters", "command"),
    [
        ("/similar", {"item": "h1", "where": "price>100", "n": 3}, "similar h1 --where=price>100 -n3"),
        ("/item", {"item": "h1"}, "show --item=h1"),
        ("/user", {"user": "u7"}, "show --user=u7"),
        ("/context", {"context": "family"}, "show --context=family"),
        ("/summary", {}, "show"),
    ],
)
def test_other_answers_are_the_commands_too(reader, fitted_folder, run, path, parameters, command):
    name, *options = command.split()
    assert ask(reader, path, **parameters) == json.loads(run(name, fitted_folder, *options, "--json")[1])


def test_blank_parameters_say_nothing(reader):
    assert reader.get("/recommend?user=&context=&text=&where=&n=").json() == ask(reader, "/recommend")


def test_post_takes_all_that_a_query_can_say(reader, model):
    query = {
        "user": "u7",
        "context": "business",
        "where": {"city": ["Port Alder"], "price<=": 400},
        "care": {"sleep": 2},
        "liked": ["h4"],
        "reviews": [{"item": "h1", "rating": 5, "text": "A wonderful quiet room."}],
        "exclude": "h7",
        "include_seen": True,
        "diversity": 0.2,
        "n": 60,
    }
    answer, picks = tell(reader, "/recommend", query), model.recommend(**query)
    assert picks
    assert [(p["item"], p["score"]) for p in answer["items"]] == [(p.item, p.score) for p in picks]


def test_a_batch_gives_each_querys_list(reader):
    rows = tell(
        reader, "/recommend/batch", {"queries": [{"query": 7, "user": "u7"}, {"context": "family"}], "n": 3}
    )
    singles = {
        "7": ask(reader, "/recommend", user="u7", n=3),
        "1": ask(reader, "/recommend", context="family", n=3),
    }
    expected = [(q, rank, item) for q in singles for rank, item in enumerate(items_of(singles[q]), 1)]
    assert [(row["query"], row["rank"], row["item"]) for row in rows] == expected


def test_search_finds_names(reader):
    assert ask(reader, "/search", name="exchANGE the") == [{"item": "h1", "name": "The Exchange"}]


def test_several_profiles_are_the_whole_ones_without_quotes(reader):
    whole = [ask(reader, "/item", item=item) for item in ("h2", "h1")]
    for profile in whole:
        profile["verdicts"] = [verdict | {"praise": [], "complaints": []} for verdict in profile["verdicts"]]
        for side in "pros", "cons":
            profile[side] = [point | {"quotes": []} for point in profile[side]]
    assert ask(reader, "/items", item=["h2", "h1"]) == whole


def test_metrics_count_by_route(writer):
    for path in ("/recommend?user=u7", "/recommend", "/item?item=none", "/u7"):
        writer.get(path)
    families = text_string_to_metric_families(writer.get("/metrics").text)
    values = {
        (s.name, s.labels.get("route"), s.labels.get("status")): s.value for f in families for s in f.samples
    }
    assert values["saywhy_requests_total", "/recommend", "200"] == 2
    assert values["saywhy_requests_total", "/item", "404"] == 1
    assert values["saywhy_requests_total", "other", "404"] == 1
    assert values["saywhy_request_seconds_count", "/recommend", None] == 2
    assert values["saywhy_reviews", None, None] == ask(writer, "/health")["reviews"]


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/recommend?n=0", 400, "n: Input should be greater than or equal to 1"),
        ("/recommend?n=1001", 400, "1000"),
        ("/recommend?diversity=nan", 400, "diversity"),
        ("/recommend?contxt=family", 400, "unknown field 'contxt'"),
        ("/recommend?reviews=reviews.csv", 400, "unknown field 'reviews'"),
        ("/recommend?context=zzz", 400, "zzz"),
        ("/recommend?care=room=lots", 400, "lots"),
        ("/recommend?where=colour=red", 400, "colour"),
        ("/recommend?user=a&user=b", 400, "user"),
        ("/recommend?text=" + "a" * 1_001, 400, "1000"),
        ("/item", 400, "item: Field required"),
        ("/item?item=none", 404, "none"),
        ("/similar?item=none", 404, "none"),
        ("/page/%00", 404, "Not Found"),
        ("/page/%2e%2e/app.py", 404, "Not Found"),
        ("/reviews", 405, "Not Allowed"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_get_is_told_the_cause(reader, address, status, cause):
    response = reader.get(address)
    assert response.status_code == status
    assert cause in response.json()["detail"]


BAD_POSTS = [
    ("/recommend", "{", "Invalid JSON"),
    ("/recommend", "[" * 10_000, "Invalid JSON"),
    ("/recommend", b'{"text": "\xff"}', "Invalid JSON"),
    ("/recommend", r'{"user": "\ud800"}', "Invalid JSON"),
    ("/recommend", '{"user": 9.148955329465708e18}', "user: "),
    ("/recommend", '{"user": true}', "user: "),
    ("/recommend", '{"care": {"room": "much"}}', "care.room: "),
    ("/recommend", '{"reviews": "reviews.csv"}', "reviews: "),
    ("/recommend", '{"reviews": ["reviews.csv"]}', "reviews[0]: "),
    ("/recommend", json.dumps(dict.fromkeys(range(20_000))), "20,000 fields are unknown"),
    ("/recommend/batch", '{"queries": "queries.csv"}', "queries: "),
    ("/recommend/batch", json.dumps({"queries": [{}] * (limits.HTTP_BATCH + 1)}), "1000"),
    ("/reviews", '["reviews.csv"]', "[0]: "),
    ("/reviews", '{"item": "h1", "text": "Good."}', "array"),
    ("/reviews", '[{"item": "h1", "text": "Good."}, {"text": "Bad."}]', "[1].item: Field required"),
    ("/reviews", '[{"item": "h1", "rating": NaN}]', "[0].rating: "),
    ("/items", '"items.csv"', "array"),
    ("/items", '[{"item": "h1", "price": "cheap"}]', "price"),
    ("/forget", "{}", "at least one"),
    ("/forget", '{"user": ["u7", ""]}', "no blank id"),
]


def test_a_bad_post_is_told_the_cause_and_changes_nothing(writer):
    before = ask(writer, "/summary")
    for path, body, cause in BAD_POSTS:
        response = writer.post(path, content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == 400, body
        assert cause in response.json()["detail"]
    assert ask(writer, "/summary") == before


def test_a_lost_folder_is_503_and_only_the_log_names_it(writer, folder, caplog):
    (folder / "CURRENT").rename(folder / "aside")
    for path in ("/health", "/recommend"):
        response = writer.get(path)
        assert response.status_code == 503
        assert str(folder) not in response.text
    assert str(folder) in caplog.text
    (folder / "aside").rename(folder / "CURRENT")
    assert ask(writer, "/health")["status"] == "ok"
