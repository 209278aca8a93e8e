"""JSON-LD, with no context ever fetched."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from kg.errors import BadInput, TooLarge, UnsupportedFormat
from kg.rdf.document import Skipped
from kg.rdf.limits import MAX_NESTING
from kg.rdf.turtle import describe

_SCHEMA_ORG_ADDRESS = re.compile(r"https?://(www\.)?schema\.org(/(docs/jsonldcontext\.json(ld)?)?)?")
# What matters of the published context. That one also types the values of URL and date properties.
_SCHEMA_ORG = {"@vocab": "http://schema.org/", "schema": "http://schema.org/", "id": "@id", "type": "@type"}


def load_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise BadInput(f"Bad JSON at line {error.lineno}, column {error.colno}: {error.msg}") from error
    except RecursionError as error:
        raise TooLarge(f"JSON is nested more than {MAX_NESTING} deep.") from error
    except ValueError as error:
        raise BadInput("Bad JSON: a number has too many digits.") from error


def read_json_ld(tree: Any, base: str, skipped: Skipped) -> Iterator[Quad]:
    _resolve_contexts(tree, 0)
    text = json.dumps(tree)
    found = False
    try:
        for quad in parse(text, RdfFormat.JSON_LD, base_iri=base):
            found = True
            yield quad
        # JSON-LD drops a statement with a malformed IRI or language tag, and says nothing.
        for quad in parse(text, RdfFormat.JSON_LD, base_iri=base, lenient=True):
            if reason := _malformed(quad):
                skipped.note(f"Bad JSON-LD: {reason}")
    except SyntaxError as error:
        raise BadInput(describe(error, RdfFormat.JSON_LD, None)) from error
    except MemoryError as error:
        raise TooLarge(f"A JSON string is too long to read: {error}.") from error
    if not found and not (isinstance(tree, dict) and set(tree) <= {"@context", "@graph"}):
        raise BadInput("The JSON holds no triples. Give JSON-LD with an @context, or [[s, p, o], ...].")


def _malformed(quad: Quad) -> str | None:
    if ":" not in quad.predicate.value:  # a key that no context defines is not data
        return None
    for term in quad:
        try:
            if isinstance(term, NamedNode):
                NamedNode(term.value)
            elif isinstance(term, Literal) and term.language:
                Literal("", language=term.language)
        except ValueError as error:
            return f"{str(term)[:200]}: {error}"
    return None


def _resolve_contexts(node: Any, depth: int) -> None:
    if depth >= MAX_NESTING:
        raise TooLarge(f"JSON is nested more than {MAX_NESTING} deep.")
    if isinstance(node, dict) and "@context" in node:
        context = node["@context"]
        node["@context"] = [*map(_local, context)] if isinstance(context, list) else _local(context)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        if isinstance(child, dict | list):
            _resolve_contexts(child, depth + 1)


def _local(context: Any) -> Any:
    if isinstance(context, str):
        if _SCHEMA_ORG_ADDRESS.fullmatch(context):
            return _SCHEMA_ORG
        raise UnsupportedFormat(
            f"The remote JSON-LD context {context[:200]!r} is never fetched. "
            "Put its content in place of its address, or convert the file with `jsonld expand`."
        )
    if isinstance(context, dict):
        _check_definitions(context)
        if isinstance(imported := context.get("@import"), str):
            return _local(imported) | {key: value for key, value in context.items() if key != "@import"}
    return context


def _check_definitions(context: dict[str, Any]) -> None:
    """A long chain of terms, each defined by the next, would overflow the parser's stack."""
    needs = {term: (_mentions(term, meaning) & context.keys()) - {term} for term, meaning in context.items()}
    links = {needed for others in needs.values() for needed in others if needs[needed]}
    if len(links) > MAX_NESTING:
        raise TooLarge(f"More than {MAX_NESTING} terms of a JSON-LD context are nested in other terms.")


def _mentions(term: str, meaning: Any) -> set[str]:
    values = [term, *meaning.values()] if isinstance(meaning, dict) else [term, meaning]
    return {part for value in values if isinstance(value, str) for part in (value, value.partition(":")[0])}
