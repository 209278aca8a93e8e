"""Classes that stand for their subclasses, in a graph that is mostly classes."""

import pytest

from kg.linking.linker import Linker
from kg.linking.taxa import named_taxa
from kg.readings.evidence import prove
from kg.readings.execute import run
from kg.readings.sparql import to_sparql
from kg.readings.steps import End, Follow, Keep, Start
from tests.kg.engines import expected, oxigraph_of, run_query
from tests.kg.random_readings import Example

BIRDS = """
:Gull rdfs:subClassOf :Bird , [ owl:onProperty :eats ; owl:someValuesFrom :Sprat , :Crab ] .
:HerringGull rdfs:subClassOf :Gull ; rdfs:label "Gaivota"@pt . :Tern rdfs:subClassOf :Bird .
:Sprat rdfs:subClassOf :Fish . :Cove rdfs:subClassOf :Place . :quillon a :Cove .
"""


@pytest.fixture(scope="module")
def birds():
    return Example(BIRDS)


def link(example, question):
    return Linker(example.schema, lambda _: True).link(question, lambda texts: [[] for _ in texts])


def test_only_classes_without_individuals_are_taxa_and_only_where_individuals_are_few(birds):
    assert birds.graph.taxa == set(map(birds.kind, ["Bird", "Gull", "Fish"]))
    assert birds.names(birds.graph.members(birds.kind("Place"))) == ["quillon"]
    assert not Example(BIRDS + "".join(f":cove{i} a :Cove ." for i in range(5))).graph.taxa


def test_a_taxon_is_listed_and_filtered_by_with_proof_and_sparql(birds):
    for steps, names in [
        ((Start(birds.kind("Bird")),), ["Gull", "Herring Gull", "Tern"]),
        ((Start(birds.anchor("Gull")), Follow(birds.hop("eats")), Keep(birds.kind("Fish"))), ["Sprat"]),
    ]:
        state = run(birds.graph, (*steps, End.LIST))
        assert birds.names(state.nodes) == names
        query = to_sparql(birds.schema, state.reading)
        assert run_query(oxigraph_of(birds.triples), query) == expected(birds.schema, state)
        proved = {fact[0] for fact in prove(birds.schema, state) if fact[1] == birds.graph.subclass.predicate}
        assert proved >= set(state.nodes.tolist())


@pytest.mark.parametrize(
    ("question", "taxa"),
    [("how many birds are there", ["Bird"]), ("kinds of bird", []), ("what do herring gulls eat", [])],
)
def test_a_taxon_stands_for_its_subclasses_where_it_is_named_alone(birds, question, taxa):
    assert named_taxa(birds.graph, link(birds, question)) == set(map(birds.kind, taxa))


def test_part_of_an_iri_names_a_class_whose_labels_are_all_foreign(birds):
    assert [anchor.text for anchor in link(birds, "what eats herring").anchors] == ["Herring Gull"]
