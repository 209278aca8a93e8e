"""A graph's outline, example questions, and searching for its things."""

import pytest

from app.entities import complete_name, look_up_entity, search_entities
from app.outline import outline_of
from kg.errors import NotFound
from kg.schema import Schema
from tests.app.running import detail

GRAPH = """
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Tug rdfs:subClassOf :Boat, [ owl:onProperty :hasPart ; owl:someValuesFrom :Winch ] .
:Ferry rdfs:subClassOf :Boat .
:e1 a :Tug ; rdfs:label "Zoë Marie" ; :homePort :e4 ; :tonnage 90 .
:e2 a :Tug ; rdfs:label "Marie" ; skos:altLabel "Old Faithful" ; :homePort :e4 .
:e3 a :Ferry ; rdfs:label "Marigold" ; :homePort :e4 ; :tonnage 400 ;
    rdfs:comment "Transporta niños"@es, "Carries children to school across the bay every morning."@en .
:e4 a :Port ; rdfs:label "Kiel" ; :berths 3 .
"""


@pytest.fixture
def schema(store):
    return Schema(store(GRAPH).snapshot())


def test_the_outline_counts_inferred_members_and_names_the_class_that_covers(schema):
    outline = outline_of(schema, 2)
    assert [(c.label, c.members, c.subclasses) for c in outline.classes] == [("Boat", 3, 2), ("Tug", 2, 0)]
    assert outline.total_classes == 4
    assert ("boat", "home port", "port", 3) in [
        (r.subjects, r.label, r.objects, r.triples) for r in outline.relations
    ]


@pytest.mark.parametrize(
    ("text", "typed", "offered"),
    [
        ("Who owns mari", "mari", ["Marie", "Marigold", "Zoë Marie"]),
        ("Where is zoe m", "zoe m", ["Zoë Marie"]),
        ("Where is old f", "old f", ["Old Faithful"]),
        ("What is the tonn", "", []),
        ("Who owns arie", "", []),
    ],
)
def test_completion(schema, text, typed, offered):
    found = complete_name(schema, text)
    assert (found.typed, [match.matched_text for match in found.matches]) == (typed, offered)


def test_search_goes_by_name_and_then_by_the_meaning_of_descriptions(models, store):
    graph = store(GRAPH)
    graph.embed_pending(models.embedder, 1000)

    def first(text):
        match = search_entities(models.reader(graph), text)[0]
        return match.label, match.matched_by

    assert first("marie") == ("Marie", "name")
    assert first("faithfull old") == ("Marie", "name")
    assert first("school") == first("transports kids daily") == ("Marigold", "meaning")

    store(':e5 rdfs:label "Maribel" .')
    assert first("marib") == ("Maribel", "name")


def test_lookup(schema):
    ferry = look_up_entity(schema, "http://example.org/e3")
    assert (ferry.classes[0].label, ferry.description[:7], ferry.truncated) == ("Ferry", "Carries", False)

    port = look_up_entity(schema, "kiel", limit=4)
    assert {fact.predicate.label for fact in port.facts} == {"type", "label", "berths", "home Port"}
    assert port.truncated

    facts = look_up_entity(schema, "Tug").facts
    assert [(f.predicate.label, f.object.label) for f in facts if f.inferred] == [("has Part", "Winch")]
    [restriction] = [fact.object.value for fact in facts if fact.object.value.startswith("_:")]
    assert len(look_up_entity(schema, restriction).facts) == 3
    with pytest.raises(NotFound):
        look_up_entity(schema, "http://example.org/e9")


def test_every_example_question_is_answered(served):
    examples = served.get("/graphs/example/examples").json()
    assert len(set(examples)) == len(examples) > 0
    for question in (text for text in examples if text.endswith("?")):  # prose is slow
        reply = served.post("/graphs/example/query", json={"question": question}).json()
        assert reply["status"] == "answered", question


def test_bad_requests(served):
    assert "q" in detail(served.get("/graphs/example/entities", params={"q": "x" * 501}), 422)
    assert "Atlantis" in detail(served.get("/graphs/example/entity", params={"value": "Atlantis"}), 404)
    assert "no graph" in detail(served.get("/graphs/absent/schema"), 404)
    assert served.get("/graphs/example/entities", params={"q": "?!"}).status_code == 200
