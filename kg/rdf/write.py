"""A graph written out as RDF."""

from collections.abc import Iterator
from xml.parsers import expat

import pyoxigraph

from kg.adjacency import distinct_rows
from kg.errors import UnsupportedFormat
from kg.rdf.document import DEFAULT_GRAPH
from kg.rdf.formats import RDF_SYNTAXES, Format
from kg.terms import Ids, Terms

EXPORT_FORMATS = tuple(RDF_SYNTAXES)
_CHUNK_ROWS = 20_000


def write(terms: Terms, quads: Ids, format: Format) -> Iterator[bytes]:
    """The pieces of one document; any error is raised before the first.

    A format that has no graph names gets the union of the graphs.
    """
    if format not in RDF_SYNTAXES:
        writable = ", ".join(format.value for format in EXPORT_FORMATS)
        raise UnsupportedFormat(f"A graph cannot be written as {format.value}. Use one of {writable}.")
    syntax = RDF_SYNTAXES[format]
    if syntax.supports_datasets:
        rows = quads[quads[:, 3].argsort(kind="stable")]
    else:
        rows = distinct_rows(quads[:, :3])
    if format is Format.RDF_XML:
        return iter([_rdf_xml(terms, rows)])
    if format is Format.JSON_LD:
        return iter([_serialize(terms, rows, syntax)])
    starts = range(0, len(rows), _CHUNK_ROWS)
    return (_serialize(terms, rows[start : start + _CHUNK_ROWS], syntax) for start in starts)


def _serialize(terms: Terms, rows: Ids, syntax: pyoxigraph.RdfFormat) -> bytes:
    statements = (
        pyoxigraph.Quad(*[terms[id] for id in row if id != DEFAULT_GRAPH])  # type: ignore[arg-type]
        for row in rows.tolist()
    )
    return pyoxigraph.serialize(statements, format=syntax) or b""


def _rdf_xml(terms: Terms, rows: Ids) -> bytes:
    """Not every graph fits in XML, and the serializer does not check."""
    try:
        # An XML parser would read a bare carriage return as a line feed.
        xml = _serialize(terms, rows, pyoxigraph.RdfFormat.RDF_XML).replace(b"\r", b"&#13;")
        expat.ParserCreate(namespace_separator=" ").Parse(xml, True)
    except (OSError, expat.ExpatError) as error:
        raise UnsupportedFormat(
            "This graph cannot be written as RDF/XML: a literal holds a control character, "
            "or a predicate does not end in an XML name. Ask for Turtle or N-Quads."
        ) from error
    return xml
