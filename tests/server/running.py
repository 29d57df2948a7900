"""Real server processes on loopback, and what tests of them share."""

import os
import re
import subprocess
import sys
import time

import httpx2
import polars as pl

TOKEN = "a-secret-for-tests"
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}
ODD_IDS = ["a/b", "007", "9148955329465708066", "..", "a b&c=d#e+f%2F?", "żółć,😀", "<b>"]


class Server:
    """The saywhy command on a free port. Its log and temporary files are in `home`."""

    def __init__(self, home, *arguments, token=TOKEN):
        self.temporary, self._log = home / "temporary", home / "log"
        self.temporary.mkdir(parents=True)
        command = [sys.executable, "-m", "saywhy", *map(str, arguments), "--port", "0"]
        environment = os.environ | {"SAYWHY_TOKEN": token, "TMPDIR": str(self.temporary)}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        # With no connection kept, each request may reach any worker.
        limits = httpx2.Limits(max_keepalive_connections=0)
        self.client = httpx2.Client(headers=AUTHORIZED, timeout=120, limits=limits, trust_env=False)

    @property
    def log(self):
        return self._log.read_text()

    def wait(self):
        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"http://127\.0\.0\.1:(\d+)", self.log)

        found = until(address)
        self.url, self.port = found[0], int(found[1])
        self.client.base_url = self.url
        self.client.get("/health").raise_for_status()
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(60)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return result


def ask(client, path, **parameters):
    response = client.get(path, params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def tell(client, path, body=None):
    response = client.post(path, json=body)
    assert response.status_code == 200, response.text
    return response.json()


def items_of(document):
    return [pick["item"] for pick in document["items"]]


def files_holding(folder, words):
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    files |= {
        path: pl.read_parquet(files[path]).write_ndjson().encode()
        for path in files
        if path.suffix == ".parquet"
    }
    return [
        (path.name, word) for path, content in files.items() for word in words if word.encode() in content
    ]
