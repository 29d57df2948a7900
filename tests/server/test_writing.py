import asyncio
import threading

import httpx2
import polars as pl
import pytest
from server.running import AUTHORIZED, ODD_IDS, ask, files_holding, items_of, tell

import saywhy
from saywhy.store.folder import Folder
from saywhy.store.overlay import Overlay

REVIEW = {"user": "newcomer", "item": "h1", "rating": 5, "text": "The staff were wonderful and quokkish."}


def test_a_review_counts_at_once_and_once(writer):
    def praise():
        verdicts = ask(writer, "/item", item="h1")["verdicts"]
        return next(v for v in verdicts if (v["aspect"], v["context"]) == ("service", None))

    before, stranger = praise(), ask(writer, "/recommend", user="newcomer", n=99)
    assert tell(writer, "/reviews", [REVIEW])["added"] == 1
    again = tell(writer, "/reviews", [REVIEW])
    assert (again["added"], again["already_held"]) == (0, 1)
    assert praise()["positive"] == before["positive"] + 1
    assert REVIEW["text"] in [quote["text"] for quote in praise()["praise"]]
    assert set(items_of(stranger)) - set(items_of(ask(writer, "/recommend", user="newcomer", n=99))) == {"h1"}


def test_empty_lists_change_nothing(writer):
    assert tell(writer, "/reviews", [])["added"] == 0
    assert tell(writer, "/items", []) == {"updated": 0}


def test_a_review_is_the_same_one_from_http_the_command_and_python(writer, folder, run, tmp_path):
    (tmp_path / "new.csv").write_text(f"{','.join(REVIEW)}\n{','.join(map(str, REVIEW.values()))}\n")
    run("update", folder, tmp_path / "new.csv")
    assert len(ask(writer, "/user", user="newcomer")["visits"]) == 1
    assert tell(writer, "/reviews", [REVIEW])["already_held"] == 1
    assert saywhy.load(folder).add_reviews([REVIEW]).already_held == 1


def test_items_change_at_once(writer):
    changes = [{"item": "h1", "name": "Renamed", "price": 7}, {"item": "h2", "available": False}]
    city = ask(writer, "/item", item="h1")["attributes"]["city"]
    assert tell(writer, "/items", changes) == {"updated": 2}
    assert [pick["name"] for pick in ask(writer, "/recommend", where="price<=7")["items"]] == ["Renamed"]
    assert ask(writer, "/item", item="h1")["attributes"] == {"city": city, "price": 7}
    assert "h2" not in items_of(ask(writer, "/recommend", n=99))


def test_ids_are_kept_exactly(writer):
    for id in [*ODD_IDS, 2**63 - 2, 10**30]:
        text = str(id)
        assert tell(writer, "/reviews", [REVIEW | {"user": id, "item": id, "review": id}])["added"] == 1
        tell(writer, "/items", [{"item": id, "name": "Oddity"}])
        [visit] = ask(writer, "/user", user=text)["visits"]
        assert (visit["item"], visit["review"]) == (text, text)
        assert ask(writer, "/search", name="oddity") == [{"item": text, "name": "Oddity"}]
        assert ask(writer, "/item", item=text)["item"] == ask(writer, "/items", item=text)[0]["item"] == text
        ask(writer, "/similar", item=text)
        assert text in items_of(ask(writer, "/recommend", n=99))
        for field in ("user", "liked", "exclude"):
            assert text not in items_of(ask(writer, "/recommend", n=99, **{field: text}))
            assert text not in items_of(tell(writer, "/recommend", {"n": 99, field: id}))
        assert tell(writer, "/recommend/batch", {"queries": [{"query": id}], "n": 1})[0]["query"] == text
        assert tell(writer, "/forget", {"item": id}) == {"erased": 1}


def test_numbers_and_texts_mix_as_ids(writer):
    users = [7, "007", 9148955329465708066, 9148955329465708067]
    tell(writer, "/reviews", [REVIEW | {"user": user} for user in users])
    assert [len(ask(writer, "/user", user=user)["visits"]) for user in users] == [1] * 4


@pytest.mark.parametrize("kind", ["user", "item", "review"])
@pytest.mark.parametrize("fitted", [False, True])
def test_erasure_leaves_no_byte_and_outlasts_a_new_fit(writer, folder, invented, kind, fitted):
    secret = REVIEW | {"user": "zz-user", "item": "zz-item", "review": "zz-review", "title": "Wombatic!"}
    traces = [secret[kind], "zz-review", "zz-user", "quokkish", "ombatic", *["Numbat Inn"] * (kind == "item")]
    tell(writer, "/reviews", [secret])
    tell(writer, "/items", [{"item": "zz-item", "name": "Numbat Inn"}])
    if fitted:
        saywhy.load(folder).refit()
    assert {word for _, word in files_holding(folder, traces)} == set(traces)
    assert "quokkish" in writer.get("/item?item=zz-item").text

    assert tell(writer, "/forget", {kind: secret[kind]}) == {"erased": 1}
    assert "quokkish" not in writer.get("/item?item=zz-item").text + writer.get("/recommend?n=99").text
    assert files_holding(folder, traces) == []
    assert tell(writer, "/reviews", [secret])["erased"] == 1
    saywhy.fit([*invented[0].head(200).to_dicts(), secret], out=folder, force=True)
    assert writer.get("/user?user=zz-user").status_code == 404
    assert files_holding(folder, traces) == []


def test_waiting_for_the_model_leaves_the_event_loop_free(writer, monkeypatch):
    """While a query waits to catch up with a write, the page is still served."""
    ask(writer, "/recommend")
    tell(writer, "/items", [{"item": "h1", "price": 5}])
    served, catch_up, in_time = threading.Event(), Overlay.catch_up, []
    monkeypatch.setattr(Overlay, "catch_up", lambda live: (in_time.append(served.wait(10)), catch_up(live)))

    async def visit():
        transport = httpx2.ASGITransport(writer.app)
        async with httpx2.AsyncClient(
            transport=transport, base_url="http://localhost", headers=AUTHORIZED
        ) as client:
            waiting = asyncio.gather(client.get("/recommend"), client.post("/reviews", json=[REVIEW]))
            await asyncio.sleep(0.05)
            await client.get("/")
            served.set()
            return await waiting

    assert [response.status_code for response in asyncio.run(visit())] == [200, 200]
    assert in_time == [True, True]  # With the item, and then with the review


def test_a_refused_request_stores_nothing(writer):
    tell(writer, "/reviews", [REVIEW | {"review": "taken"}])
    before = ask(writer, "/summary")
    for mistake in (
        {"rating": 6},
        {"review": "taken", "item": "h5"},
        {"review": "taken", "user": "someone else"},
        {"item": "new", "name": "New", "price": "cheap"},
    ):
        assert writer.post("/reviews", json=[REVIEW | {"item": "h2"}, REVIEW | mistake]).status_code == 400
        assert ask(writer, "/summary") == before


def test_a_review_is_edited_taken_down_and_forgotten(writer):
    review = REVIEW | {"review": "r"}
    sent = [review, review | {"rating": 1}, review, {"review": "r", "item": "h1", "status": "spam"}]
    answers = [tell(writer, "/reviews", [one]) for one in sent]
    counts = [
        [answer[key] for key in ("added", "edited", "already_held", "taken_down")] for answer in answers
    ]
    assert counts == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    health = ask(writer, "/health")
    assert (health["reviews"], health["pending"], health["age_seconds"] > 0) == (1_500, 1, True)
    assert "saywhy_pending_changes 1.0" in writer.get("/metrics").text
    visits = sum(len(ask(writer, "/user", user=user)["visits"]) for user in ("u7", "u8"))
    assert tell(writer, "/forget", {"user": ["u7", "u8"], "review": "r"}) == {"erased": visits}


def test_the_examples_in_the_docs_change_nothing(writer, folder):
    before = ask(writer, "/summary"), ask(writer, "/recommend", user="u17")
    for path in "/reviews", "/items", "/forget":
        operation = ask(writer, "/openapi.json")["paths"][path]["post"]
        [example] = operation["requestBody"]["content"]["application/json"]["schema"]["examples"]
        tell(writer, path, example)
    assert (ask(writer, "/summary"), ask(writer, "/recommend", user="u17")) == before
    assert not Folder(folder).journal.tombstones().among("user", pl.Series(["example.invalid"])).any()


def test_a_withheld_quote_still_counts_and_outlasts_a_refit(writer, folder):
    def quotes():
        verdicts = [v for v in ask(writer, "/item", item="solo")["verdicts"] if v["context"] is None]
        return sum(v["positive"] for v in verdicts), {q["text"] for v in verdicts for q in v["praise"]}

    first, second = "The staff were wonderful.", "The breakfast was delicious."
    tell(writer, "/reviews", [{"review": "r-1", "item": "solo", "rating": 5, "text": f"{first} {second}"}])
    assert quotes() == (2, {first, second})
    assert tell(writer, "/withhold", {"review": "r-1", "text": "staff were"}) == {"withheld": 1}
    assert quotes() == (2, {second})
    saywhy.load(folder).refit()
    assert quotes() == (2, {second})
    assert tell(writer, "/withhold", {"review": "r-1"}) == {"withheld": 2}
    assert quotes() == (2, set())
    for wrong, status in ({"review": "r-1", "text": "absent"}, 400), ({"review": "none"}, 404):
        assert writer.post("/withhold", json=wrong).status_code == status


def test_health_and_metrics_give_the_quality_that_the_fit_measured(reader, model):
    quality = model.summary().quality
    assert ask(reader, "/health")["quality"] == quality
    assert f"saywhy_popular_ndcg_at_10 {quality['popular_ndcg_at_10']}" in reader.get("/metrics").text
