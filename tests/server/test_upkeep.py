import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from server.running import TOKEN, ask, until

import saywhy
from saywhy.server import upkeep

REVIEW = {"user": "ann", "item": "h3", "text": "The lift was broken."}


def test_a_refit_is_due_only_with_changes_and_age_and_runs_once(folder, monkeypatch):
    refits, models = [], [saywhy.load(folder) for _ in range(3)]
    monkeypatch.setattr(upkeep, "refit", lambda path: refits.append(saywhy.load(path).refit()))
    upkeep.refit_if_due(models[0], folder, 0.001)
    models[0].add_reviews([REVIEW])
    upkeep.refit_if_due(models[0], folder, 86_400)
    assert refits == []
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda model: upkeep.refit_if_due(model, folder, 0.001), models))
    assert (len(refits), models[1].summary().pending) == (1, 0)


@pytest.mark.parametrize("duration", ["0s", "soon", "10", "-1h"])
def test_a_duration_needs_its_unit(fitted_folder, run, duration):
    status, _, said = run("serve", fitted_folder, f"--refit-every={duration}")
    assert (status, "such as 6h" in said) == (1, True)


def test_a_server_takes_a_post_that_offers_an_upgrade_and_then_refits_by_itself(start, folder):
    server = start("serve", folder, "--workers=1", "--refit-every=1s")
    head = (
        f"POST /reviews HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
        "Content-Type: application/json\r\n"
        "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQCAAAAAAIAAAAA\r\n"
    )
    bodies = [json.dumps([REVIEW | {"user": user}]) for user in ("ann", "bo")]
    requests = [
        [f"{head}Content-Length: {len(bodies[0])}\r\n\r\n{bodies[0]}"],
        [f"{head}Transfer-Encoding: chunked\r\n\r\n", f"{len(bodies[1]):x}\r\n{bodies[1]}\r\n0\r\n\r\n"],
    ]
    with socket.create_connection(("127.0.0.1", server.port), timeout=120) as connection:
        for pieces in requests:
            for piece in pieces:
                connection.sendall(piece.encode())
            answer = b""
            while not answer.endswith(b"}"):
                answer += connection.recv(10_000) or b"closed}"
            assert b'"added":1' in answer
    until(lambda: ask(server.client, "/health")["pending"] == 0)
    assert ask(server.client, "/health")["reviews"] == 1_502
