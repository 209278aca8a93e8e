"""What is said of a thing, and what things are called."""

import numpy as np

from kg.description import surroundings
from kg.readings.steps import End, Follow, Start
from kg.readings.wording import in_words
from tests.kg.random_readings import Example

G = Example("""
:Ketch a owl:Class ; rdfs:subClassOf :Boat, [ owl:onProperty :hasSail ; owl:someValuesFrom :Mizzen ] ;
    owl:disjointWith :Sloop .
:Sloop rdfs:subClassOf :Boat .
:Boat owl:equivalentClass :Craft ; rdfs:label "Barco"@pt .
:a a :Ketch ; :visited :Oslo . :b a :Ketch ; :visited :Oslo . :c a :Sloop ; :visited :Oslo .
:a :beam 3 ; :draught 2 . :beam rdfs:label "beam" . :draught rdfs:label "beam" .
""")


def test_a_class_is_described_by_its_restrictions_and_not_by_owls_plumbing():
    facts = surroundings(G.schema, np.array([G.kind("Ketch").node]))
    said = {(*map(G.schema.names.of, fact[1:3]), fact.inferred) for fact in facts}
    assert ("has Sail", "Mizzen", True) in said
    assert {"Sloop", "Class"}.isdisjoint(value for _, value, _ in said)


def test_things_are_called_by_a_class_that_covers_them_in_english():
    reading = (Start(G.anchor("Oslo")), Follow(G.hop("^visited")), End.LIST)
    assert in_words(G.schema, reading) == "the boats that visited Oslo"


def test_a_property_with_its_neighbours_label_goes_by_its_iri():
    assert [G.schema.words(G.hop(name)) for name in ("beam", "draught")] == ["beam", "draught"]
