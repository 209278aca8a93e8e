"""RDF in and out: files and bodies become documents, and a graph becomes bytes."""

from kg.rdf.document import Document
from kg.rdf.formats import Format
from kg.rdf.plain import plain_triples
from kg.rdf.read import find_files, read_body, read_file
from kg.rdf.write import EXPORT_FORMATS

__all__ = ["EXPORT_FORMATS", "Document", "Format", "find_files", "plain_triples", "read_body", "read_file"]
