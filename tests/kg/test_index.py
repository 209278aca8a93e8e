import random
import zlib

import numpy as np
import pytest

from kg import index
from kg.catalog import Catalog
from kg.rdf import read_body

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


class Embedder:
    """Gives each text its own random direction, and remembers what it was asked."""

    def __init__(self, name="random", width=24):
        self.name, self.width, self.asked = name, width, []

    def vectors(self, texts):
        rows = np.array(
            [np.random.default_rng(zlib.crc32(t.encode())).normal(size=self.width) for t in texts]
        )
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)

    def embed(self, texts):
        self.asked += texts
        return self.vectors(texts)


def doc(text):
    return read_body(text.encode())


def found(graph, embedder, text="anything", k=999):
    neighbours = graph.nearest(embedder, embedder.vectors([text]), k)[0]
    return [graph.snapshot().terms.text(id) for id, _ in neighbours]


def test_text_predicates_and_unlabelled_iris_are_indexed_in_batches(catalog):
    catalog.add("g", doc(f'<a:e1> {LABEL} "Alien"; <a:madeBy> <a:Ridley_Scott>, [], 1979, "1979-05-25" .'))
    graph, embedder = catalog.graph("g"), Embedder()
    assert (graph.pending_embeddings(embedder), found(graph, embedder)) == (4, [])
    assert graph.embed_pending(embedder, 2) == 2
    assert sorted(found(graph, embedder)) == ["label", "made By"]
    assert graph.embed_pending(embedder, 9) == 0
    assert sorted(found(graph, embedder)) == ["Alien", "Ridley Scott", "label", "made By"]
    [[(id, cosine)]] = graph.nearest(embedder, embedder.vectors(["Alien"]), 1)
    assert (graph.snapshot().terms.value(id), cosine) == ("Alien", pytest.approx(1, abs=1e-3))


def test_a_text_is_embedded_once_for_each_model(catalog):
    embedder = Embedder()
    for name in ("g", "h"):
        catalog.add(name, doc('<a:s> <a:p> "s", "x"@en, "x"@fr .'))
        catalog.graph(name).embed_pending(embedder, 99)
    with Catalog(catalog.directory) as restarted:
        graph = restarted.graph("g")
        assert graph.pending_embeddings(embedder) == 0
        assert found(graph, embedder, "x", 2) == ["x", "x"]
        assert sorted(embedder.asked) == ["p", "s", "x"]
        other = Embedder("other", width=8)
        assert (graph.pending_embeddings(other), graph.embed_pending(other, 99)) == (5, 0)
        assert found(graph, other, "p", 1) == ["p"]


def test_a_fact_removed_while_it_is_being_embedded_stays_out(catalog):
    class Interrupted(Embedder):
        def embed(self, texts):
            catalog.remove("g", doc('<a:s> <a:p> "gone" .'))
            found(graph, self)  # searches go on meanwhile
            return super().embed(texts)

    catalog.add("g", doc('<a:s> <a:p> "gone", "kept" .'))
    graph, embedder = catalog.graph("g"), Interrupted()
    graph.embed_pending(embedder, 99)
    assert sorted(found(graph, embedder)) == ["kept", "p", "s"]


@pytest.mark.parametrize("rebuild_after", [2, 1000])
def test_the_index_follows_random_writes_from_elsewhere(catalog, rebuild_after, monkeypatch):
    monkeypatch.setattr(index, "_HIDDEN_BEFORE_REBUILD", rebuild_after)
    rng, embedder, facts = random.Random(0), Embedder(), set()
    catalog.add("g")
    graph = catalog.graph("g")
    with Catalog(catalog.directory) as writer:
        for step in range(50):
            some = {
                (f"s{rng.randrange(9)}", rng.choice(["p", "label"]), f"t{rng.randrange(30)}")
                for _ in range(6)
            }
            operation, some = (
                (writer.add, some) if step % 5 < 3 else (writer.remove, set(sorted(facts)[1::2]))
            )
            facts = facts | some if operation == writer.add else facts - some
            text = "".join(
                f'<a:{s}> {LABEL if p == "label" else "<a:p>"} "{o}" .' for s, p, o in sorted(some)
            )
            operation("g", doc(text))
            expected = {part for fact in facts for part in fact} - {s for s, p, _ in facts if p == "label"}
            assert len(set(found(graph, embedder)) & expected) == len(expected) - graph.pending_embeddings(
                embedder
            )
            assert set(found(graph, embedder)) <= expected
            if graph.embed_pending(embedder, rng.choice([1, 99])) == 0:
                query = embedder.vectors([str(step)])[0]
                best = sorted(expected, key=lambda t: -embedder.vectors([t])[0].astype(np.float16) @ query)
                assert found(graph, embedder, str(step), 3) == best[:3]
    assert len(embedder.asked) == len(set(embedder.asked))
