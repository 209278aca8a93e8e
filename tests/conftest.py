"""For every test: the default models, a store, no settings of the user's, and seeded property tests."""

import os

import hypothesis
import pytest

from kg.catalog import Catalog
from kg.rdf import read_body
from models.defaults import DEFAULT_EMBEDDER, DEFAULT_LLM

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")


def pytest_configure():
    for name in [name for name in os.environ if name.startswith("GRAPHASK_")]:
        del os.environ[name]


@pytest.fixture(scope="session")
def models():
    from models.bundle import Models  # imports PyTorch, which most tests do without

    return Models(DEFAULT_EMBEDDER, DEFAULT_LLM, "cpu")


@pytest.fixture
def catalog(tmp_path):
    with Catalog(tmp_path) as catalog:
        yield catalog


@pytest.fixture
def store(catalog):
    def store(turtle, name="g"):
        prefixes = "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
        catalog.add(name, read_body(f"{prefixes}\n{turtle}".encode(), "text/turtle"))
        return catalog.graph(name)

    return store
