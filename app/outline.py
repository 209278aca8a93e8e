"""What a graph is about: its classes and relations, largest first."""

from collections import Counter

from pydantic import BaseModel, Field

from app.reply import Node
from kg.ontology import Hop
from kg.schema import Profile, Schema, Sort
from kg.typical import typical_noun
from kg.vocabulary import RDFS

DEFAULT_LISTED, MAX_LISTED = 100, 1000


class Class(Node):
    members: int = Field(description="Those of its subclasses included.")
    subclasses: int = Field(description="The direct ones.")


class Relation(Node):
    triples: int = Field(description="Stated ones; 0 if it is only inferred.")
    subjects: str = Field(description="The class of most of its subjects, or empty.")
    objects: str = Field(description="The same of its objects; or `text`, `number` or `date`.")


class Outline(BaseModel):
    classes: list[Class]
    relations: list[Relation]
    total_classes: int
    total_relations: int


def outline_of(schema: Schema, limit: int = DEFAULT_LISTED) -> Outline:
    graph = schema.ontology
    parents = graph.stated.pairs(RDFS + "subClassOf")[1]
    subclasses = Counter(parents[~schema.terms.is_blank(parents)].tolist())
    members = Counter({kind.node: len(graph.members(kind)) for kind in schema.kinds})
    classes = [node for node, _ in (members + subclasses).most_common()]

    triples = Counter(graph.edges.predicates())
    hidden = {*schema.names.standard, graph.stated.type}
    relations = [hop for hop in schema.hops if not hop.inverse and hop.predicate not in hidden]
    relations.sort(key=lambda hop: -triples[hop.predicate])
    return Outline(
        classes=[
            Class(**dict(Node.of(schema, node)), members=members[node], subclasses=subclasses[node])
            for node in classes[:limit]
        ],
        relations=[_relation(schema, hop, triples[hop.predicate]) for hop in relations[:limit]],
        total_classes=len(classes),
        total_relations=len(relations),
    )


def _relation(schema: Schema, hop: Hop, triples: int) -> Relation:
    return Relation(
        value=schema.terms.value(hop.predicate),
        label=schema.words(hop),
        triples=triples,
        subjects=_in_words(schema, schema.beyond(schema.ontology.reverse(hop))),
        objects=_in_words(schema, schema.beyond(hop)),
    )


def _in_words(schema: Schema, profile: Profile) -> str:
    return typical_noun(schema, profile) if profile.sort is Sort.THING else profile.sort.name.lower()
