"""Searching for the things in a graph, completing their names, and looking one up."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import BaseModel, Field
from pyoxigraph import BlankNode, NamedNode

from app.reply import Evidence, Node
from kg.description import seen_through
from kg.errors import NotFound
from kg.linking.finding import by_beginning, by_name, by_whole_name, things_behind
from kg.schema import Schema
from kg.text import FUNCTION_WORDS, folded_words
from kg.vocabulary import DUBLIN_CORE, RDFS, SCHEMA_ORG, SKOS

if TYPE_CHECKING:
    from models.reader import Reader

DEFAULT_MATCHES, MAX_MATCHES = 10, 100
DEFAULT_FACTS, MAX_FACTS = 100, 1000

_DESCRIPTIONS = (
    SKOS + "definition",
    "http://purl.obolibrary.org/obo/IAO_0000115",  # "definition", throughout the OBO ontologies
    *(base + "description" for base in (*SCHEMA_ORG, *DUBLIN_CORE)),
    RDFS + "comment",
)
_LEAST_COSINE = 0.25  # a few words against a whole sentence score low
_LONGEST_TEXT = 300  # characters
_MOST_CLASSES = 5
_MOST_TYPED_WORDS = 6
_FEWEST_TYPED_CHARACTERS = 3


class Entity(Node):
    classes: list[Node] = Field(description="The first few that it is said to have.")
    description: str | None = Field(description="The start of its comment or definition.")


class Match(Entity):
    matched_by: Literal["name", "meaning"]
    matched_text: str = Field(description="The name, description or other text that matched.")


class Completions(BaseModel):
    typed: str = Field(description="The end of the text, which a match's `matched_text` would replace.")
    matches: list[Match]


class EntityFacts(Entity):
    facts: list[Evidence] = Field(description="Triples to and from it, some of each relation.")
    truncated: bool = Field(description="Whether it has more.")


def search_entities(reader: "Reader", text: str, limit: int = DEFAULT_MATCHES) -> list[Match]:
    """By name first, and then by the meaning of any text that a thing has."""
    matches = _matches(reader.schema, by_name(reader.schema, text), "name", limit)
    if len(matches) < limit:
        named = {match.value for match in matches}
        near = _matches(reader.schema, _by_meaning(reader, text, 2 * limit), "meaning", limit)
        matches += [match for match in near if match.value not in named]
    return matches[:limit]


def complete_name(schema: Schema, text: str, limit: int = DEFAULT_MATCHES) -> Completions:
    """The names that the longest possible end of an unfinished question could grow into."""
    vocabulary = {item[0] for item in chain(schema.hops, schema.kinds)}
    for word in list(re.finditer(r"\w\S*", text))[-_MOST_TYPED_WORDS:]:
        typed = text[word.start() :]
        words = folded_words(typed)
        is_grammar = FUNCTION_WORDS.issuperset(words) or word[0] in FUNCTION_WORDS
        if len(typed) >= _FEWEST_TYPED_CHARACTERS and not is_grammar:
            found = (pair for pair in by_beginning(schema, typed) if pair[0] not in vocabulary)
            if matches := _matches(schema, found, "name", limit):
                return Completions(typed=typed, matches=matches)
    return Completions(typed="", matches=[])


def look_up_entity(schema: Schema, value: str, limit: int = DEFAULT_FACTS) -> EntityFacts:
    """By its IRI or blank node id, or else by its whole name."""
    thing, edges = _find(schema, value), schema.snapshot.edges
    aliases = schema.ontology.identity.aliases(np.array([thing]))[1]
    stated = edges.around(aliases, limit + 1)
    triples = np.concatenate([stated, seen_through(schema, thing, limit + 1)])
    # Relations take turns, so that one with thousands of triples does not crowd out the others.
    roles = 2 * triples[:, 1] + ~np.isin(triples[:, 0], aliases)
    order = np.argsort(roles, kind="stable")
    turns = np.arange(len(order)) - roles[order].searchsorted(roles[order])
    kept = order[np.sort(np.argsort(turns, kind="stable")[:limit])]
    facts = [
        Evidence(
            subject=Node.of(schema, s),
            predicate=Node.of(schema, p),
            object=Node.of(schema, o),
            inferred=place >= len(stated),
        )
        for place, (s, p, o) in zip(kept.tolist(), triples[kept].tolist(), strict=True)
    ]
    return EntityFacts(**dict(_entity(schema, thing)), facts=facts, truncated=len(triples) > limit)


def _find(schema: Schema, value: str) -> int:
    try:
        term = schema.terms.find(BlankNode(value[2:]) if value.startswith("_:") else NamedNode(value))
    except ValueError:  # not an IRI, so a name
        term = None
    named = (thing for thing, _ in by_whole_name(schema, value))
    for thing in chain([] if term is None else things_behind(schema, term), named):
        return thing
    raise NotFound(f"The graph has nothing with the IRI or name {value[:200]!r}.")


def _by_meaning(reader: "Reader", text: str, count: int) -> Iterator[tuple[int, int]]:
    for term, cosine in reader.neighbours([text], count)[0]:
        if cosine >= _LEAST_COSINE:
            yield from ((thing, term) for thing in things_behind(reader.schema, term))


def _matches(
    schema: Schema, found: Iterable[tuple[int, int]], how: Literal["name", "meaning"], limit: int
) -> list[Match]:
    matches: dict[int, Match] = {}
    for thing, term in found:
        if thing not in matches:
            text = schema.names.of(term)[:_LONGEST_TEXT]
            matches[thing] = Match(**dict(_entity(schema, thing)), matched_by=how, matched_text=text)
        if len(matches) == limit:
            break
    return list(matches.values())


def _entity(schema: Schema, thing: int) -> Entity:
    kinds = schema.ontology.stated_kinds(np.array([thing]))[:_MOST_CLASSES]
    return Entity(
        **dict(Node.of(schema, thing)),
        classes=[Node.of(schema, kind.node) for kind in kinds],
        description=_description(schema, thing),
    )


def _description(schema: Schema, thing: int) -> str | None:
    """In English or in no stated language, if it has such a one."""
    for predicate in schema.ontology.stated.in_use(*_DESCRIPTIONS):
        if texts := schema.snapshot.edges.follow(np.array([thing]), predicate)[1].tolist():
            languages = [getattr(schema.terms[text], "language", None) or "en" for text in texts]
            best = next(
                (t for t, tag in zip(texts, languages, strict=True) if tag.startswith("en")), texts[0]
            )
            return schema.terms.value(best)[:_LONGEST_TEXT]
    return None
