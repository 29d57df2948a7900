import pytest
from fastapi.testclient import TestClient
from server.running import AUTHORIZED, TOKEN, Server

from saywhy.server import Access, create_app


@pytest.fixture(scope="module")
def reader(fitted_folder):
    """A client of a server that has no token."""
    return TestClient(create_app(fitted_folder), "http://127.0.0.1")


@pytest.fixture
def writer(folder):
    """A client with the token, of a server with a folder of its own."""
    return TestClient(create_app(folder, Access(TOKEN)), "http://127.0.0.1", headers=AUTHORIZED)


@pytest.fixture
def start(tmp_path):
    """Start the command with these arguments. Whatever still runs at the test's end is stopped."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(tmp_path / f"server-{len(servers)}", *arguments, **options))
        return servers[-1].wait()

    yield start
    for server in servers:
        server.stop()
