"""Unguarded, several of these documents end the process or take all its memory."""

import gzip
import json

import pytest

from kg.errors import BadInput, TooLarge, UnsupportedFormat
from kg.rdf import read_body
from kg.rdf.limits import MAX_LITERAL_CHARACTERS

RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="e:">{}</rdf:RDF>'
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
WIDE = f'<!DOCTYPE r [<!ENTITY w "{"x" * 4000}">]>'
DEEP = 100_000

OVERSIZED = {
    "laughs": lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>' + RDF.format('<e:A e:p="&e10;"/>'),
    "entities in one attribute": lambda: WIDE + RDF.format(f'<e:A e:p="{"&w;" * DEEP}"/>'),
    "entities in many": lambda: WIDE + RDF.format('<e:A e:p="&w;" e:q="padding, padding"/>' * DEEP),
    "nested XML": lambda: RDF.format("<e:A><e:p>" * DEEP + "</e:p></e:A>" * DEEP),
    "nested JSON": lambda: '{"a:p":' * 300 + "1" + "}" * 300,
    "very nested JSON": lambda: "[" * DEEP + "]" * DEEP,
    "chained context": lambda: json.dumps({"@context": {f"t{n}": f"t{n + 1}:x" for n in range(DEEP)}}),
    "nested triple terms": lambda: "<a:s> <a:p> " + "<<( <a:s> <a:p> " * DEEP + "1" + ")>>" * DEEP + ".",
    "nested brackets": lambda: "<a:s> <a:p> " + "[ a " * 10 * DEEP,
    "long literal": lambda: f'<a:s> <a:p> "{"x" * (MAX_LITERAL_CHARACTERS + 1)}" .',
    "long IRI": lambda: f"<a:s> <a:p> <a:{'x' * DEEP}> .",
    "only padding": lambda: "<a:s> <a:p> 1 ." + "       \n" * 5_000_000,
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_an_oversized_document_is_refused(case):
    with pytest.raises(TooLarge):
        read_body(OVERSIZED[case]().encode())


def test_skipping_bad_lines_does_not_lift_the_guard():
    with pytest.raises(TooLarge):
        read_body(OVERSIZED["nested triple terms"]().encode(), "application/n-triples", skip_bad_lines=True)


def test_the_size_limit_applies_after_decompression():
    data = b"<a:s> <a:p> 1 ." * 1000
    assert len(read_body(gzip.compress(data), max_bytes=len(data)).quads) == 1000
    with pytest.raises(TooLarge, match="uncompressed"):
        read_body(gzip.compress(data), max_bytes=len(data) - 1)


def test_prefixes_cannot_multiply_a_document_without_bound():
    text = f"@prefix : <a:{'x' * 60_000}> ." + "".join(f":s :p :o{n} ." for n in range(2_000))
    with pytest.raises(TooLarge, match="in full"):
        read_body(text.encode(), max_bytes=1_000_000)


def test_no_content_opens_a_file(tmp_path):
    private = tmp_path / "private"
    private.write_text('{"@context": {"@vocab": "e:"}}')
    address = private.as_uri()
    for doctype in (
        f'[<!ENTITY x SYSTEM "{address}">]',
        f'SYSTEM "{address}"',
        f'[<!ENTITY % x SYSTEM "{address}">]',
    ):
        with pytest.raises(BadInput, match="never read"):
            read_body((f"<!DOCTYPE r {doctype}>" + RDF.format("<e:A><e:p>&x;</e:p></e:A>")).encode())
    for context in (address, [address], {"@import": address}, {"t": {"@id": "e:t", "@context": address}}):
        with pytest.raises(UnsupportedFormat, match="never fetched"):
            read_body(json.dumps({"@context": context, "t": 1}).encode())
    imports = f"<a:s> <http://www.w3.org/2002/07/owl#imports> <{address}> ."
    assert len(read_body(imports.encode()).quads) == 1
