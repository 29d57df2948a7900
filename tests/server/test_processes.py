"""Real servers: killed, written to from several sides, and refitted under load."""

import random
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, takewhile

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families
from server.running import ask, files_holding, tell, until

import saywhy
from saywhy.errors import UnknownError

KILLS = 6


def review(user, number):
    text = f"Stay number {number} was lovely, and the staff were kind."
    return {"review": f"{user}-{number}", "user": user, "item": f"h{number % 40}", "rating": 4, "text": text}


def held(client, user):
    return Counter(visit["review"] for visit in ask(client, "/user", user=user)["visits"])


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_sigkill_loses_no_acknowledged_review_or_erasure(start, folder, invented):
    chance, numbers, acknowledged = random.Random(0), count(), []

    def write(client, unanswered):
        """Sends until the server dies, starting with the pair that its last death left unanswered."""
        pair = unanswered
        try:
            while True:
                pair = pair or [review("writer", next(numbers)) for _ in range(2)]
                receipt = tell(client, "/reviews", pair)
                assert {receipt["added"], receipt["already_held"]} == {0, 2}, "a request was stored in part"
                acknowledged.extend(sent["review"] for sent in pair)
                pair = None
        except httpx2.TransportError:
            return pair

    def forget(client):
        """Each erasure writes a new generation, so some deaths fall in the middle of that."""
        with suppress(httpx2.TransportError):
            for user in fitted_users:
                tell(client, "/forget", {"user": user})
                forgotten.append(user)

    unanswered, fitted_users, forgotten = [None] * 3, iter(invented[0]["user"].unique().sort()), []
    with ThreadPoolExecutor(4) as pool:
        for _ in range(KILLS):
            server, before = start("serve", folder, "--workers=1"), len(acknowledged)
            writers = [pool.submit(write, server.client, pair) for pair in unanswered]
            eraser = pool.submit(forget, server.client)
            until(lambda: len(acknowledged) > before and forgotten)  # noqa: B023
            time.sleep(chance.uniform(0, 0.25))
            server.process.kill()
            server.process.wait()
            unanswered = [writer.result() for writer in writers]
            eraser.result()

    model = saywhy.load(folder)
    assert forgotten
    for user in forgotten:
        with pytest.raises(UnknownError):
            model.user(user)
    stored = Counter(visit.review for visit in model.user("writer").visits)
    assert set(stored.values()) == {1}
    assert set(acknowledged) <= set(stored)
    assert set(stored) - set(acknowledged) <= {sent["review"] for pair in unanswered for sent in pair}


def test_two_servers_and_their_workers_agree(start, folder):
    servers = [start("serve", folder, f"--workers={workers}") for workers in (2, 1)]
    before = ask(servers[0].client, "/summary")["reviews"]

    def write(number):
        """Both servers get each review at about the same time. It is then read through the other."""
        here, there, sent = (
            servers[number % 2].client,
            servers[~number % 2].client,
            review("both", number // 2),
        )
        added = tell(here, "/reviews", [sent])["added"]
        assert held(there, "both")[sent["review"]] == 1
        return added

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write, range(60))) == 30
        clients = [server.client for server in servers] * 10
        answers = list(pool.map(lambda client: ask(client, "/recommend", user="both", n=40), clients))
    assert all(answer == answers[0] for answer in answers)
    assert {ask(client, "/summary")["reviews"] for client in clients} == {before + 30}

    tell(servers[1].client, "/forget", {"user": "both"})
    assert {client.get("/user?user=both").status_code for client in clients} == {404}
    samples = [s for f in text_string_to_metric_families(clients[0].get("/metrics").text) for s in f.samples]
    labels = {"method": "POST", "route": "/reviews", "status": "200"}
    assert [s.value for s in samples if (s.name, s.labels) == ("saywhy_requests_total", labels)] == [30]

    # Workers end with a server that is killed, so that the next one can have its port.
    servers[0].process.kill()
    until(lambda: is_closed(servers[0].port), seconds=10)


def test_refits_drop_no_request_and_no_review(start, folder, run):
    server, done, sent = start("serve", folder, "--workers=2"), threading.Event(), []
    tell(server.client, "/reviews", [review("early", 1)])

    def read():
        answered = 0
        while not done.wait(0.01):
            answer = ask(server.client, "/recommend", user="early", context="family")
            assert len(answer["items"]) == 10
            assert answer["notices"] == []
            answered += 1
        return answered

    def write():
        while not done.wait(0.05):
            sent.append(review("meanwhile", len(sent)))
            assert tell(server.client, "/reviews", sent[-1:])["added"] == 1
            assert held(server.client, "meanwhile") == Counter(each["review"] for each in sent)

    def forget():
        for number in takewhile(lambda _: not done.wait(0.1), count()):
            tell(server.client, "/reviews", [review(f"fleeting{number}", number)])
            assert tell(server.client, "/forget", {"user": f"fleeting{number}"}) == {"erased": 1}

    with ThreadPoolExecutor(4) as pool:
        readers, writers = [pool.submit(read) for _ in range(2)], [pool.submit(write), pool.submit(forget)]
        try:
            assert run("update", folder)[0] == 0
            summary = tell(server.client, "/refit")
        finally:
            done.set()
    for writer in writers:
        writer.result()
    assert files_holding(folder, ["fleeting"]) == []
    assert all(reader.result() for reader in readers)
    assert summary["recent"] < len(sent)
    assert held(server.client, "meanwhile") == Counter(each["review"] for each in sent)

    server.stop()
    assert server.process.returncode == 0
    assert len(server.log.splitlines()) == 1, server.log
    assert not any(server.temporary.iterdir())


def test_the_demo_serves_and_leaves_nothing_behind(start):
    server = start("demo", "--serve", token="")
    assert len(ask(server.client, "/recommend", user="u7")["items"]) == 10
    server.stop()
    assert server.process.returncode == 0
    assert not any(server.temporary.iterdir())


def test_a_start_that_fails_says_why(run, fitted_folder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        failures = {
            "no saywhy model": [tmp_path],
            "workers must be": [fitted_folder, "--workers=0"],
            "cannot listen": [fitted_folder, f"--port={taken.getsockname()[1]}"],
        }
        for cause, arguments in failures.items():
            code, _, error = run("serve", *arguments)
            assert code == 1
            assert cause in error
