import random

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import CanonicalizationAlgorithm, Dataset, Literal, NamedNode, Quad, RdfFormat, parse

from kg.catalog import Catalog
from kg.errors import BadInput, NotFound, UnsupportedFormat
from kg.rdf import EXPORT_FORMATS, Document, Format, read_body
from kg.rdf.limits import MAX_LITERAL_CHARACTERS
from kg.store import changes

TRIG = """@prefix : <http://e.test/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:a :n "007"^^xsd:int, +1.50, "chat"@fr, "chat", " a\\r\\n'); DROP TABLE terms; -- " ; :list (1 [ :p :a ]) .
:g { :a :n "chat" . _:x :p _:x }  _:y { _:x :p :g }"""


@pytest.fixture
def catalog(tmp_path):
    with Catalog(tmp_path / "data") as opened:
        yield opened


def doc(text, source=None):
    return read_body(text.encode(), source=source)


def held(catalog, name="g"):
    snapshot = catalog.graph(name).snapshot()
    return {tuple(map(snapshot.terms.value, row)) for row in snapshot.edges.triples().tolist()}


def exported(catalog, format=Format.N_QUADS):
    return b"".join(catalog.export("g", format))


def canonical(quads):
    dataset = Dataset(quads)
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_export_is_isomorphic_to_what_went_in(catalog, format):
    catalog.add("g", doc(TRIG))
    syntax = RdfFormat.from_media_type(format.value)
    expected = [
        quad if syntax.supports_datasets else Quad(*quad.triple) for quad in parse(TRIG, RdfFormat.TRIG)
    ]
    assert canonical(parse(exported(catalog, format), syntax)) == canonical(expected)


def test_another_parser_reads_the_xml_export_exactly(catalog):
    catalog.add("g", doc('<a:s> <http://e.test/p> " <a>\\r\\n& " .'))
    graph = rdflib.Graph().parse(data=exported(catalog, Format.RDF_XML), format="xml")
    assert [str(value) for value in graph.objects()] == [" <a>\r\n& "]


@pytest.mark.parametrize("text", ['<a:s> <http://e.test/p> "\\u0001" .', "<a:s> <http://e.test/1> 1 ."])
def test_a_graph_that_xml_cannot_hold_is_refused_before_any_output(catalog, text):
    catalog.add("g", doc(text))
    with pytest.raises(UnsupportedFormat, match="Turtle"):
        catalog.export("g", Format.RDF_XML)


def test_any_literal_comes_back_as_written(catalog):
    def check(text):
        literal = Literal(text)
        catalog.replace("g", Document.of([(NamedNode("a:s"), NamedNode("a:p"), literal)]))
        assert held(catalog) == {("a:s", "a:p", text)}
        assert catalog.graph("g").snapshot().terms.find(literal) is not None

    settings(derandomize=True, deadline=None, database=None, max_examples=50)(given(st.text())(check))()
    check("\0" * MAX_LITERAL_CHARACTERS)


def test_a_repeated_upload_adds_nothing_and_other_blank_nodes_stay_apart(catalog):
    assert catalog.add("g", doc(TRIG)) == (13, 0, 13)
    snapshot = catalog.graph("g").snapshot()
    assert catalog.add("g", doc(TRIG)) == (0, 0, 13)
    assert catalog.graph("g").snapshot() is snapshot
    assert catalog.add("g", doc("_:x <http://e.test/p> _:x .")) == (1, 0, 14)
    assert len(snapshot.edges) == 13


def test_a_source_is_replaced_and_deleted_whole(catalog):
    catalog.add("g", doc("<a:s> <a:p> 1, 2, [ <a:p> 3 ] .", "one"), doc("<a:s> <a:p> 2 .", "two"))
    assert catalog.sources("g") == [("one", 4), ("two", 1)]
    assert catalog.add("g", doc("<a:s> <a:p> 1, 4 .", "one")) == (1, 2, 3)
    assert catalog.remove_source("g", "one") == (0, 2, 1)
    assert held(catalog) == {("a:s", "a:p", "2")}
    with pytest.raises(NotFound, match="no source named 'one'"):
        catalog.remove_source("g", "one")


def test_an_unchanged_source_can_be_passed_over(catalog):
    catalog.add("g", doc("<a:s> <a:p> 1, 2 .", "file"))
    catalog.remove("g", doc("<a:s> <a:p> 1 ."))
    assert catalog.add("g", doc("<a:s> <a:p> 1, 2 .", "file"), if_changed=True) == (0, 0, 1)
    assert catalog.add("g", doc("<a:s> <a:p> 1, 3 .", "file"), if_changed=True) == (2, 1, 2)


def test_blank_nodes_cannot_be_removed_by_name(catalog):
    catalog.add("g", doc("<a:s> <a:p> 1, [] ."))
    with pytest.raises(BadInput, match=r"blank nodes.*source"):
        catalog.remove("g", doc("<a:s> <a:p> 1, [] ."))
    assert catalog.graph("g").size() == 2


def test_a_plain_name_keeps_its_label_for_as_long_as_it_is_used(catalog):
    catalog.add("g", doc("Al,knows,Bo\nCy,knows,Bo"))
    catalog.remove("g", doc("Al,knows,Bo"))
    assert {o for _, p, o in held(catalog) if p.endswith("#label")} == {"Bo", "Cy", "knows"}
    assert catalog.remove("g", doc("Cy,knows,Bo")).triples == 0


def test_a_write_that_fails_leaves_no_trace(catalog):
    catalog.add("g", doc("<a:s> <a:p> 1 .", "kept"))
    for name in ("g", "new"):
        with pytest.raises(BadInput, match="source"):
            catalog.replace(name, doc("<a:s> <a:p> 2 .", "good"), doc("<a:s> <a:p> 3 .", "bad\0"))
    assert (catalog.names(), catalog.sources("g")) == (["g"], [("kept", 1)])
    assert (held(catalog), catalog.graph("g").replacements()) == ({("a:s", "a:p", "1")}, 0)


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "a/b", "a\\b", ".x", "a\n", "a\0", "é", "\ud800", "a" * 65]
)
def test_unsafe_graph_names_are_refused(catalog, name):
    with pytest.raises(BadInput, match="cannot name a graph"):
        catalog.add(name, doc(""))
    with pytest.raises(NotFound):
        catalog.graph(name)


def test_weights_outlive_a_replacement_but_not_a_drop(catalog):
    for name in ("other", "g"):
        catalog.add(name, doc("<a:s> <a:p> 1 ."))
        catalog.graph(name).directory.mkdir(parents=True)
    old = catalog.graph("g")
    catalog.replace("g", doc("<a:s> <a:p> 2 ."))
    assert catalog.graph("g") is old and old.directory.exists() and old.replacements() == 1
    with Catalog(catalog.directory) as elsewhere:
        elsewhere.drop("g")
        elsewhere.add("g", doc("<a:x> <a:y> 3 ."))
    with pytest.raises(NotFound, match="dropped"):
        old.snapshot()
    assert held(catalog) == {("a:x", "a:y", "3")} and held(catalog, "other") == {("a:s", "a:p", "1")}
    assert catalog.graph("g").directory != old.directory
    assert list(old.directory.parent.iterdir()) == [catalog.graph("other").directory]


@pytest.mark.parametrize("seed", range(4))
def test_random_writes_agree_with_a_model_for_every_reader(catalog, seed, monkeypatch):
    monkeypatch.setattr(changes, "KEPT_VERSIONS", 3)
    monkeypatch.setattr(changes, "MAX_LOGGED_TRIPLES", 12)
    rng = random.Random(seed)
    stated = set()  # of (triple, graph name, source)
    catalog.add("g")
    with Catalog(catalog.directory) as laggard:
        for _ in range(60):
            before = {triple for triple, _, _ in stated}
            quads = {
                (tuple(f"a:{rng.randrange(3)}" for _ in range(3)), rng.choice(["", "<a:g>", "<a:1>"]))
                for _ in range(rng.randrange(10))
            }
            source = rng.choice([None, "one", "two"])
            text = "".join(f"<{s}> <{p}> <{o}> {graph} .\n" for (s, p, o), graph in sorted(quads))
            operation = rng.choice([catalog.add] * 4 + [catalog.remove] * 2 + [catalog.replace])
            written = operation("g", doc(text, source))
            if operation == catalog.remove:
                stated = {row for row in stated if not {(row[0], ""), row[:2]} & quads}
            else:
                kept = {row for row in stated if source is None or row[2] != source}
                stated = {(*quad, source) for quad in quads} | (kept if operation == catalog.add else set())
            after = {triple for triple, _, _ in stated}
            assert written == (len(after - before), len(before - after), len(after))
            assert held(catalog) == after
            assert len(exported(catalog).splitlines()) == len({row[:2] for row in stated})
            assert rng.random() < 0.7 or held(laggard) == after
