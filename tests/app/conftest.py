import pytest

from tests.app.running import COMMAND, eventually, server_process, server_without_models


@pytest.fixture
def client(tmp_path):
    with server_without_models(data=tmp_path) as client:
        yield client


@pytest.fixture(scope="session")
def served_data(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="session")
def served(served_data):
    """A client of the suite's one `graphask serve --example`, with the default models loaded."""
    with server_process([*COMMAND, "serve", "--example", "--port", 0, "--data", served_data]) as server:
        server.wait_for("Ready")
        eventually(lambda: server.client.get("/graphs/example").json()["pending_embeddings"] == 0)
        yield server.client
