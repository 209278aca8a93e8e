import os
import random
import resource
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from kg.catalog import Catalog
from kg.errors import BadInput, StorageFailure, StorageFull
from kg.rdf import Format, read_body
from kg.store import database

BATCH = 200
KILLS = int(os.environ.get("KILL_ROUNDS", "5"))


class Ones:
    name = "ones"

    def embed(self, texts):
        return np.ones((len(texts), 1), np.float32)


def batch(number, source=None, size=BATCH):
    return read_body(
        "".join(f'<a:b{number}> <a:p> "t{number}x{n}" .' for n in range(size)).encode(), source=source
    )


def batches(graph):
    """Which batches the graph holds, each of which must be whole."""
    snapshot = graph.snapshot()
    subjects, sizes = np.unique(snapshot.edges.triples()[:, 0], return_counts=True)
    assert set(sizes) <= {BATCH}
    return {int(snapshot.terms.value(subject).removeprefix("a:b")) for subject in subjects}


def after_step(step):
    """Even steps add a batch; odd steps remove the one before."""
    return {step // 2} if step % 2 else {step // 2 - 1, step // 2}


def write_until_killed(directory):
    catalog = Catalog(directory)
    for step in range(1_000_000):
        if step % 2:
            catalog.remove("g", batch(step // 2 - 1))
        else:
            catalog.add("g", batch(step // 2, source=str(step)))
        print(step, flush=True)
        catalog.graph("g").embed_pending(Ones(), 150)


def test_a_killed_writer_loses_nothing_acknowledged_and_leaves_nothing_half_done(tmp_path):
    rng = random.Random(0)
    for _ in range(KILLS):
        with Catalog(tmp_path) as catalog:
            catalog.replace("g", batch(-1))
        command = [sys.executable, __file__, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as writer:
            output = writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.15))
            writer.kill()
            acknowledged = int((output + writer.stdout.read()).split()[-1])
        assert writer.returncode == -9
        with Catalog(tmp_path) as catalog:
            graph = catalog.graph("g")
            present = batches(graph)
            assert present in (after_step(acknowledged), after_step(acknowledged + 1))
            assert graph.size() == BATCH * len(present)
            assert graph.embed_pending(Ones(), 9_999) == 0
            indexed = {id for id, _ in graph.nearest(Ones(), Ones().embed([""]), 9_999)[0]}
            assert indexed == set(graph.snapshot().edges.triples().ravel())


def test_readers_never_see_half_a_write(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        catalogs = list(pool.map(Catalog, [tmp_path] * 3))
        catalogs[0].add("g")

        def write(worker):
            for number in range(worker * 10, worker * 10 + 10):
                catalogs[worker % 2].add("g", batch(number))
                assert number in batches(catalogs[2].graph("g"))
                if number % 2:
                    catalogs[worker % 2].remove("g", batch(number))

        def read(catalog):
            while not all(writer.done() for writer in writers):
                batches(catalog.graph("g"))
                catalog.graph("g").embed_pending(Ones(), 50)
                assert b"".join(catalog.export("g", Format.N_TRIPLES)).count(b"\n") % BATCH == 0

        writers = [pool.submit(write, worker) for worker in range(3)]
        for task in writers + [pool.submit(read, catalog) for catalog in catalogs]:
            task.result()
    for catalog in catalogs:
        assert batches(catalog.graph("g")) == set(range(0, 30, 2))
        catalog.close()


def test_a_file_that_cannot_grow_gives_a_clear_error_and_loses_nothing(tmp_path):
    with Catalog(tmp_path) as catalog:
        catalog.add("g", batch(0))
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        large = batch(1, size=30_000)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
        try:
            with pytest.raises(StorageFull, match="full"):
                catalog.replace("g", large)
            assert batches(catalog.graph("g")) == {0}
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        catalog.add("g", batch(2))
        assert batches(catalog.graph("g")) == {0, 2}


def test_a_full_database_gives_a_clear_error_and_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_PRAGMAS", (*database._PRAGMAS, "max_page_count = 60"))
    with Catalog(tmp_path) as catalog:
        catalog.add("g", batch(0))
        with pytest.raises(StorageFull, match=r"is full\. Nothing was changed"):
            catalog.add("g", batch(1, size=5_000))
        catalog.add("g", batch(2))
        assert batches(catalog.graph("g")) == {0, 2}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE store_format SET version = 99", "format 99.*Upgrade"),
        ("DROP TABLE store_format", "not a graphask"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, change, message):
    Catalog(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / database.FILENAME, isolation_level=None)) as connection:
        connection.execute(change)
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}
    with pytest.raises(StorageFailure, match=message):
        Catalog(tmp_path)
    assert {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()} == before


def test_an_unusable_directory_is_named(tmp_path):
    (tmp_path / database.FILENAME).write_text("This is not SQLite. " * 99)
    for directory in (tmp_path, tmp_path / database.FILENAME):
        with pytest.raises(StorageFailure, match="cannot be used"):
            Catalog(directory)


def test_a_backup_taken_during_writes_opens_with_its_embeddings_and_weights(tmp_path):
    with Catalog(tmp_path / "data") as catalog, ThreadPoolExecutor(1) as pool:
        catalog.add("g", batch(0))
        catalog.graph("g").embed_pending(Ones(), 999)
        catalog.graph("g").directory.mkdir(parents=True)
        (catalog.graph("g").directory / "weights").write_text("learned")
        writes = [pool.submit(catalog.add, "g", batch(number)) for number in range(1, 15)]
        writes[2].result()
        catalog.backup(tmp_path / "copy")
        for taken in ("copy", "data/inside"):
            with pytest.raises(BadInput):
                catalog.backup(tmp_path / taken)
    with Catalog(tmp_path / "copy") as copy:
        graph = copy.graph("g")
        count = len(batches(graph))
        assert count >= 4 and batches(graph) == set(range(count))
        assert graph.pending_embeddings(Ones()) == (count - 1) * (BATCH + 1)
        assert (graph.directory / "weights").read_text() == "learned"


@pytest.mark.parametrize("dump", ["format_1.sql", "format_2.sql"])
def test_every_format_still_opens_and_knows_its_terms(tmp_path, dump):
    """Each is a dump of a real data directory. Never regenerate one; add one for each new format."""
    samples = Path(__file__).parent
    with closing(sqlite3.connect(tmp_path / database.FILENAME)) as connection:
        connection.executescript((samples / dump).read_text("utf-8"))
    with Catalog(tmp_path) as catalog:
        graph = catalog.graph("g")
        assert (len(graph.snapshot().edges), graph.pending_embeddings(Ones())) == (6, 0)
        again = read_body((samples / "format_1.trig").read_bytes(), source="sample")
        assert catalog.add("g", again) == (0, 0, 6)
        assert len(graph.feedback()) == (dump != "format_1.sql")


if __name__ == "__main__":
    write_until_killed(Path(sys.argv[1]))
