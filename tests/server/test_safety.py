"""The token, the Host check, limits, and what logs hold."""

import socket

import pytest
from server.running import TOKEN, ask

import saywhy
from saywhy import limits
from saywhy.server import Access

WRITES = ["/reviews", "/items", "/forget", "/withhold", "/refit"]


@pytest.mark.parametrize("path", WRITES)
@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer anything"])
def test_with_no_token_writing_is_off(reader, path, header):
    response = reader.post(path, json=[], headers={"Authorization": header})
    assert response.status_code == 403
    assert "SAYWHY_TOKEN" in response.json()["detail"]


def test_writes_and_users_need_the_token(writer):
    requests = [
        *(("POST", path, []) for path in WRITES),
        ("GET", "/recommend?user=u7", None),
        ("HEAD", "/recommend?%75ser=nobody", None),
        ("GET", "/user?user=u7", None),
        ("POST", "/recommend", {"user": 0}),
        ("POST", "/recommend/batch", {"queries": [{}, {"user": "u7"}]}),
    ]
    for header in ("", "Bearer", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}", "Bearer é".encode()):
        for method, path, body in requests:
            response = writer.request(method, path, json=body, headers={"Authorization": header})
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), path


def test_all_else_stays_open_and_names_no_user(writer):
    writer.post("/reviews", json=[{"user": "hidden-one", "item": "h1", "text": "The staff were wonderful."}])
    del writer.headers["Authorization"]
    for path in ("/recommend?n=99", "/item?item=h1", "/similar?item=h2&n=99", "/summary", "/metrics", "/"):
        response = writer.get(path)
        assert response.status_code == 200
        assert "hidden-one" not in response.text


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"])
def test_it_answers_to_its_own_names(reader, host):
    assert reader.get("/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["shop.example", "localhost.shop.example", "127.0.0.1.shop.example", "", "["]
)
@pytest.mark.parametrize("path", ["/user?user=u7", "/"])
def test_it_refuses_other_names(reader, host, path):
    response = reader.get(path, headers={"Host": host})
    assert response.status_code == 400
    assert "--allow-host" in response.json()["detail"]


def test_other_sites_pages_get_nothing(writer):
    origin = {"Origin": "https://shop.example"}
    assert "access-control-allow-origin" not in writer.get("/recommend", headers=origin).headers
    form = writer.post("/recommend", content="{}", headers=origin | {"Content-Type": "text/plain"})
    assert form.status_code == 415
    for response in (form, writer.get("/"), writer.get("/page/main.js")):
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]


def test_no_cache_may_keep_a_quote(reader):
    assert reader.get("/recommend").headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    "options", [["--host", "0.0.0.0"], ["--host", "::"], ["--allow-host", "shop.example"]]
)
@pytest.mark.parametrize("token", ["", " "])
def test_it_does_not_face_other_machines_without_a_token(run, fitted_folder, monkeypatch, options, token):
    monkeypatch.setenv("SAYWHY_TOKEN", token)
    monkeypatch.delattr(socket, "create_server")  # Should the check fail, nothing is opened.
    code, _, error = run("serve", fitted_folder, *options)
    assert code == 1
    assert "SAYWHY_TOKEN" in error


def test_a_token_lets_it_face_them_and_is_never_shown():
    Access(TOKEN).check_exposure("0.0.0.0")
    assert TOKEN not in repr(Access(TOKEN))


def test_a_fault_is_logged_without_its_message(writer, monkeypatch, caplog):
    monkeypatch.setattr(saywhy.Model, "recommend", lambda self, user: {}[user])
    response = writer.get("/recommend?user=hidden-one")
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert "hidden-one" not in caplog.text + response.text


def answer_to(server, sent):
    """The server's answer to a request that is never finished."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(sent.encode())
        return connection.recv(100_000).decode()


def test_limits_and_logs_of_a_real_server(start, folder):
    server = start("serve", folder, "--workers=1", "--log-requests", "--allow-host=Shop.example")
    client, size = server.client, limits.HTTP_BODY_BYTES + 1
    assert client.get("/health", headers={"Host": "shop.example"}).status_code == 200

    post = "POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n".format
    assert " 401 " in answer_to(server, post("/reviews") + "Content-Length: 100\r\n\r\n")
    assert " 413 " in answer_to(server, post("/recommend") + f"Content-Length: {size}\r\n\r\n")
    chunked = f"Transfer-Encoding: chunked\r\n\r\n{size:x}\r\n{' ' * size}"
    assert " 413 " in answer_to(server, post("/recommend") + chunked)
    assert " 431 " in answer_to(server, post("/recommend") + "Long: " + "a" * limits.HTTP_HEAD_BYTES)
    long_address = client.get("/recommend", params={"liked": "a" * limits.HTTP_HEAD_BYTES})
    assert "over the limit" in long_address.json()["detail"]

    review = {"user": "hidden-user", "item": "h1", "text": "Lovely hidden-words."}
    client.post("/reviews", json=[review]).raise_for_status()
    client.post("/reviews", json=[review | {"rating": []}])
    ask(client, "/recommend", user="hidden-user", text="hidden-wish")
    client.get("/hidden-path", params={"token": TOKEN})
    client.post("/forget", json={"user": "hidden-user"}).raise_for_status()
    server.stop()
    assert "POST /reviews 200" in server.log
    assert "GET /recommend 200" in server.log
    assert "hidden" not in server.log
    assert TOKEN not in server.log
    assert "ERROR" not in server.log
