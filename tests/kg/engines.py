"""Running a reading's SPARQL in real engines, in a form that can be compared with its own result."""

import re
from collections import Counter

import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QueryBoolean, Store

from kg.readings.execute import run
from kg.readings.results import result_of
from kg.readings.sparql import to_sparql
from kg.terms import NUMBER_PATTERN


def expected(schema, state):
    result = result_of(schema.ontology, state)
    rows = [(answer,) for answer in result.answers] if result.rows is None else result.rows
    return _comparable(
        [[schema.terms[cell] if isinstance(cell, int) else cell for cell in row] for row in rows], result.rows
    )


def oxigraph_of(triples):
    store = Store()
    store.extend(Quad(*triple) for triple in triples)
    return store


def rdflib_of(triples):
    graph = rdflib.Graph()
    for triple in triples:
        graph.add(tuple(map(_rdflib_term, triple)))
    return graph


def run_query(engine, query):
    result = engine.query(query)
    if isinstance(result, QueryBoolean) or getattr(result, "type", "") == "ASK":
        return _comparable([[str(bool(result)).lower()]], None)
    if isinstance(engine, Store):
        return _comparable([list(row) for row in result], len(result.variables) > 1)
    return _comparable([[row.get(v) for v in result.vars] for row in result.bindings], len(result.vars) > 1)


def agreed(example, *reading, engines=(oxigraph_of, rdflib_of)):
    """The names of the answers, once the engines have given the same."""
    state, query = run(example.graph, reading), to_sparql(example.schema, reading)
    for engine in engines:
        assert run_query(engine(example.triples), query) == expected(example.schema, state), query
    answers = result_of(example.graph, state).answers
    return sorted(a if isinstance(a, str) else example.schema.names.of(a) for a in answers)


def _comparable(rows, is_table):
    """A bag of rows. Engines rewrite numbers, so these go by value, which may make a table's rows alike."""
    rows = [tuple(map(_cell, row)) for row in rows]
    return Counter(set(rows) if is_table else rows)


def _cell(term):
    if term is None:
        return None
    text = term.value if isinstance(term, NamedNode | BlankNode | Literal) else str(term)
    return round(float(text), 9) if re.fullmatch(NUMBER_PATTERN, text) else text.replace("+00:00", "Z")


def _rdflib_term(term):
    if isinstance(term, Literal):
        plain = term.language or term.datatype.value.endswith("#string")
        return rdflib.Literal(term.value, term.language, None if plain else term.datatype.value)
    return rdflib.BNode(term.value) if isinstance(term, BlankNode) else rdflib.URIRef(term.value)
