import gzip
import io
import json
import os

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode

from kg.errors import BadInput, NotFound, UnsupportedFormat
from kg.rdf import find_files, read_body, read_file

RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e.test/">\n{}\n</rdf:RDF>'
ZOE = [(NamedNode("http://e.test/a"), NamedNode("http://e.test/name"), Literal("Zoë"))]
STATEMENT = '<http://e.test/a> <http://e.test/name> "Zoë"'
SAMPLES = {
    "ttl": ("text/turtle", '# people\n@prefix : <http://e.test/> .\n:a :name "Zoë" .\n'),
    "nt": ("application/n-triples", f"{STATEMENT} .\n"),
    "nq": ("application/n-quads", f"{STATEMENT} <http://e.test/g> .\n"),
    "trig": ("application/trig", f"<http://e.test/g> {{\n{STATEMENT} .\n}}\n"),
    "rdf": ("application/rdf+xml", RDF.format('<rdf:Description rdf:about="http://e.test/a" e:name="Zoë"/>')),
    "jsonld": ("application/ld+json", '{"@id": "http://e.test/a",\n"http://e.test/name": "Zoë"}'),
}


def objects(text, media_type=None, **options):
    data = text.encode() if isinstance(text, str) else text
    return [triple[2].value for triple in read_body(data, media_type, **options).triples()]


@pytest.mark.parametrize("ending", SAMPLES)
def test_each_format_is_read_however_it_arrives(ending, tmp_path):
    media_type, text = SAMPLES[ending]
    plain = text.encode()
    from_windows = text.replace("\n", "\r\n").encode("utf-8-sig")
    for data in (plain, from_windows, gzip.compress(from_windows)):
        assert read_body(data, f"{media_type.upper()}; charset=utf-8").triples() == ZOE
        assert read_body(data).triples() == ZOE
        for name in (f"a.{ending}", f"A.{ending.upper()}.GZ", "a.owl", "a"):
            (tmp_path / name).write_bytes(data)
            assert read_file(tmp_path / name).triples() == ZOE


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    os.write(writing, gzip.compress(SAMPLES["ttl"][1].encode()))
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert read_body(pipe).triples() == ZOE


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF-16"])
def test_xml_is_read_in_its_declared_encoding(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n' + SAMPLES["rdf"][1]
    assert read_body(text.encode(encoding)).triples() == ZOE


def test_xml_entities_cdata_and_line_ends():
    doctype = "<!DOCTYPE rdf:RDF [<!ENTITY e 'http://e.test/'> <!-- c --> <!ENTITY b \"&e;b\">]>"
    body = '<rdf:Description><e:p rdf:resource="&b;"/><e:p>a\r\n<![CDATA[<b>]]>&amp;</e:p></rdf:Description>'
    assert objects(doctype + RDF.format(body)) == ["http://e.test/b", "a\n<b>&"]


def test_an_xml_literal_keeps_only_the_namespaces_that_it_uses():
    body = '<rdf:Description><e:p rdf:parseType="Literal">1 &lt; <b>2 &amp;</b><e:i/></e:p></rdf:Description>'
    assert objects(RDF.format(body)) == ['1 &lt; <b>2 &amp;</b><e:i xmlns:e="http://e.test/"></e:i>']


def test_relative_iris_do_not_reveal_the_folder(tmp_path):
    (tmp_path / "my team.ttl").write_text("<#me> <knows> <you> .")
    document = read_file(tmp_path / "my team.ttl")
    assert [term.value for term in document.triples()[0]] == [
        "https://graphask.invalid/my%20team.ttl#me",
        "https://graphask.invalid/knows",
        "https://graphask.invalid/you",
    ]
    assert document.source == str((tmp_path / "my team.ttl").resolve())


@pytest.mark.parametrize(
    "context", ["https://schema.org", ["http://schema.org/", {}], {"@import": "https://schema.org/"}]
)
def test_the_schema_org_context_is_built_in(context):
    data = json.dumps({"@context": context, "id": "http://e.test/a", "name": "Zoë"}).encode()
    assert read_body(data).triples() == [(ZOE[0][0], NamedNode("http://schema.org/name"), Literal("Zoë"))]


def test_blank_nodes_are_alike_only_in_the_same_document():
    def blank(text):
        node = read_body(text.encode()).triples()[0][0]
        assert isinstance(node, BlankNode)
        return node

    assert blank("[] <a:p> 1 .") == blank("[] <a:p> 1 .") == blank("_:x  <a:p>  1 .\r\n")
    assert blank("_:x <a:p> 1 .") != blank("_:x <a:p> 2 .")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<?xml version="1.0"?><Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML.*robot convert"),
        ("Prefix: : <http://e.test/>\nOntology: <http://e.test/>", "Manchester.*robot convert"),
        ("Prefix(:=<http://e.test/>)", "functional.*robot convert"),
        ("format-version: 1.2", "OBO"),
        ("<!DOCTYPE html><html></html>", "web page"),
        ("PK\x03\x04", "CSV"),
        ('{"@context": "https://e.test/c.jsonld"}', "https://e.test/c.jsonld.*never fetched"),
        ("<a:s> <a:p> <<( <a:s> <a:p> <a:o> )>> .", "triple terms"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(UnsupportedFormat, match=message):
        objects(text, filename="a.owl")


def test_an_unknown_media_type_is_refused_with_those_that_work():
    with pytest.raises(UnsupportedFormat, match=r"image/png.*text/turtle"):
        objects("", "image/png")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("<a:s> <a:p> 1 .\n\n<a:s> x:p 2 .", "line 3.*prefix x:"),
        (b'<a:s> <a:p> 1 .\n<a:s> <a:p> "\xe9" .', "line 2.*UTF-8"),
        (RDF.format('<e:A rdf:about="a"/>\n<e:A rdf:about="b c"/>\n<e:A/>'), "line 3.*'b c'"),
        (RDF.format("<e:A/>")[:-10], "line 3.*no element found"),
        ('<?xml version="1.0" encoding="Shift_JIS"?><a/>', "encoding.*UTF-8"),
        ('{\n"@id": }', "line 2"),
        ('{"name": "x"}', "no triples.*@context"),
        ('{"@id": "http://e.test/a b", "a:p": 1}', "a b"),
        ('{"@id": "a:s", "a:p": {"@value": "x", "@language": "en_US"}}', "en_US"),
        ('{"@id": "a:s", "a:p": "\\ud800"}', "JSON-LD"),
        (gzip.compress(b"<a:s> <a:p> 1 .")[:-6], "gzip.*cut short"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(data, message):
    with pytest.raises(BadInput, match=message):
        objects(data)


def test_a_body_declared_as_gzip_must_be():
    with pytest.raises(BadInput, match="gzip"):
        read_body(io.BytesIO(b"<a:s> <a:p> 1 ."), "text/turtle", True)


def test_bad_lines_are_skipped_only_when_asked():
    lines = ['"1" .', '"unclosed .', '"3" .', '"4" junk .', '"5"', '"6" .']
    dump = "".join(f"<a:s> <a:p> {end}\n" for end in lines).encode()
    with pytest.raises(BadInput, match="line 2"):
        read_body(dump, "application/n-triples")
    document = read_body(dump, "application/n-triples", skip_bad_lines=True)
    assert [o.value for _, _, o in document.triples()] == ["1", "3", "6"]
    assert document.skipped.count == 3
    assert [reason.split(":")[0][-6:] for reason in document.skipped.reasons] == [
        "line 2",
        "line 4",
        "line 5",
    ]


def test_turtle_goes_on_after_a_bad_statement():
    text = "<a:s> <a:p> 1 .\n<a:s b> <a:p> 2 .\n<a:s> <a:p> 3 ."
    assert objects(text, "text/turtle", skip_bad_lines=True) == ["1", "3"]


def test_skipping_every_line_is_an_error():
    with pytest.raises(BadInput, match="No line could be read"):
        objects("not\nRDF\n", "application/n-triples", skip_bad_lines=True)


def test_folders_give_their_visible_data_files(tmp_path):
    for name in ("b.TTL", "sub/a.nt.gz", "README.md", ".git/c.json", "empty/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("junk")
    assert find_files([tmp_path, tmp_path / "b.TTL"]) == [tmp_path / "b.TTL", tmp_path / "sub/a.nt.gz"]
    with pytest.raises(NotFound, match="holds no"):
        find_files([tmp_path / "empty"])
    with pytest.raises(NotFound, match=r"missing\.ttl"):
        read_file(tmp_path / "missing.ttl")
    with pytest.raises(BadInput, match=r"b\.TTL: Bad Turtle at line 1"):
        read_file(tmp_path / "b.TTL")
