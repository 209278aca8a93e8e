import random

import numpy as np
import owlrl
import pytest
import rdflib

from kg.errors import TooLarge
from kg.readings.evidence import prove
from kg.readings.execute import run
from kg.readings.steps import End, Follow, Has, Keep, Linked, Start
from kg.vocabulary import RDFS, SKOS
from tests.kg.engines import agreed, rdflib_of
from tests.kg.random_readings import CLASSES, EX, RL_AXIOMS, Example, random_turtle

SUBCLASS = RDFS + "subClassOf"
LARGE = 100_000


def followed(example, start, hop):
    return agreed(example, Start(example.anchor(start)), Follow(example.hop(hop)), End.LIST)


@pytest.mark.parametrize("seed", range(25))
def test_hops_and_members_are_those_that_owlrl_infers(seed):
    rng = random.Random(seed)
    links = [
        line for line in random_turtle(rng, (), ()).split("\n") if line.split()[1] in (":p", ":q", ":r", "a")
    ]
    g = Example("\n".join(links) + " .\n".join(rng.sample(RL_AXIOMS, 6)) + " .")
    closure = rdflib_of(g.triples)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(closure)

    def thing(iri):
        return int(g.graph.identity.chosen(np.array([g.id(str(iri))]))[0])

    everything = g.graph.identity.things(np.arange(len(g.schema.terms)))
    for name in filter(lambda name: g.id(name) is not None, ("p", "q", "r", "wide", "back")):
        inferred = {(thing(s), thing(o)) for s, o in closure.subject_objects(rdflib.URIRef(EX + name))}
        for hop, pairs in ((g.hop(name), inferred), (g.hop("^" + name), {pair[::-1] for pair in inferred})):
            positions, ends = g.graph.follow(everything, hop)
            assert sorted(zip(everything[positions].tolist(), ends.tolist(), strict=True)) == sorted(pairs)
            assert g.graph.targets(hop).tolist() == sorted({end for _, end in pairs})
    for name in (name[1:] for name in CLASSES if g.id(name[1:]) is not None):
        inferred = {thing(s) for s in closure.subjects(rdflib.RDF.type, rdflib.URIRef(EX + name))}
        assert g.graph.members(g.kind(name)).tolist() == sorted(inferred)


def test_aliases_share_their_facts_and_their_name_and_are_one_answer():
    g = Example(""":a owl:sameAs :b . :z owl:sameAs :b ; rdfs:label "Ada" . :b :born :paris .
        :club :member :a, :z .""")
    assert followed(g, "z", "born") == ["paris"]
    assert followed(g, "club", "member") == followed(g, "paris", "^born") == ["Ada"]
    assert g.hop("born") in g.graph.hops_at(g.anchor("z").nodes)


PIZZA = """:Margherita rdfs:subClassOf :Pizza, [ owl:onProperty :topping ; owl:someValuesFrom :Tomato ],
    [ owl:onProperty :topping ; owl:allValuesFrom :Vegetable ] .
:Pizza rdfs:subClassOf :Food ; owl:equivalentClass
    [ owl:intersectionOf ( :Bread [ owl:onProperty :origin ; owl:hasValue :italy ] ) ] .
:topping rdfs:subPropertyOf :ingredient . :lunch a :Margherita ."""


def test_restrictions_lead_from_a_class_and_from_its_members():
    g = Example(PIZZA)
    assert followed(g, "Margherita", "topping") == followed(g, "Margherita", "ingredient") == ["Tomato"]
    assert followed(g, "Tomato", "^topping") == ["Margherita"]
    assert followed(g, "italy", "^origin") == ["Margherita", "Pizza", "lunch"]
    assert followed(g, "lunch", "topping") == []
    assert {g.hop("topping"), g.hop("origin")} <= g.schema.profile(g.anchor("Margherita").nodes).hops.keys()


def test_hierarchies_give_named_parents_upwards_and_all_descendants_downwards():
    g = Example(PIZZA + " :oak skos:broader :tree . :tree skos:broader :plant ; skos:narrower :elm .")
    assert followed(g, "Margherita", SUBCLASS) == ["Pizza"]
    assert followed(g, "Food", "^" + SUBCLASS) == ["Margherita", "Pizza"]
    assert followed(g, "elm", SKOS + "broader") == ["tree"]
    assert followed(g, "plant", "^" + SKOS + "broader") == ["elm", "oak", "tree"]


def test_a_hop_reaches_the_members_of_a_list():
    g = Example(":paper :author (:ada :bo :cy) . :note :author :bo . :draft :author () .")
    assert followed(g, "paper", "author") == ["ada", "bo", "cy"]
    assert followed(g, "bo", "^author") == ["note", "paper"]
    assert followed(g, "draft", "author") == []
    assert g.graph.hops_at(g.anchor("cy").nodes)[g.hop("^author")] == 1


WIKI = "http://wiki.example/"
CLAIMS = f"""@base <{WIKI}> . <entity/P69> rdfs:label "educated at" . <entity/Q2> rdfs:label "Eton" .
<entity/Q1> <prop/P69> <entity/statement/a>, <entity/statement/b> .
<entity/statement/a> <prop/statement/P69> <entity/Q2> .
<entity/statement/b> <prop/statement/P69> <entity/Q3> ;
    <http://wikiba.se/ontology#rank> <http://wikiba.se/ontology#DeprecatedRank> ."""


def test_a_claim_leads_through_its_statements_to_values_that_are_not_deprecated():
    g = Example(CLAIMS)
    assert g.schema.words(g.hop(WIKI + "prop/P69")) == "educated at"
    assert followed(g, WIKI + "entity/Q1", WIKI + "prop/P69") == ["Eton"]
    assert followed(g, WIKI + "entity/Q2", f"^{WIKI}prop/P69") == ["Q1"]


def test_beside_direct_claims_statements_stay_and_are_named_after_their_values():
    g = Example(CLAIMS + " <entity/Q1> <prop/direct/P69> <entity/Q2> .")
    assert g.schema.words(g.hop(WIKI + "prop/direct/P69")) == "educated at"
    assert g.schema.words(g.hop(WIKI + "prop/P69")) == "educated at statement"
    assert followed(g, WIKI + "entity/Q1", WIKI + "prop/P69") == ["Eton", "Q3"]


def test_a_class_labelled_only_in_another_language_goes_by_the_words_of_its_iri():
    g = Example(""":TomatoTopping rdfs:subClassOf :Food ; rdfs:label "Tomate"@pt .
        :C17 rdfs:subClassOf :Food ; rdfs:label "Queijo"@pt . :Koeln rdfs:label "Köln"@de .""")
    names = [g.schema.names.of(g.id(name)) for name in ("TomatoTopping", "C17", "Koeln")]
    assert names == ["Tomato Topping", "Queijo", "Köln"]


def test_a_long_transitive_chain_is_walked_but_not_squared():
    g = Example(":in a owl:TransitiveProperty . " + "".join(f":n{i} :in :n{i + 1} .\n" for i in range(LARGE)))
    inside, last = g.hop("in"), g.anchor(f"n{LARGE}")
    state = run(g.graph, (Start(inside), Keep(Has((inside,))), Keep(Linked((inside,), last)), End.COUNT))
    assert len(state.nodes) == LARGE - 1
    assert len(g.graph.reach(g.anchor("n0").nodes, inside)) == LARGE
    assert len(prove(g.schema, state)) == 40
    with pytest.raises(TooLarge):
        g.graph.follow(state.nodes, inside)


def test_a_large_group_of_aliases_is_one_thing():
    g = Example("".join(f":n{i} owl:sameAs :n{i + 1} . :m{i} :likes :n{i} .\n" for i in range(LARGE)))
    fans = g.graph.reach(g.anchor(f"n{LARGE}").nodes, g.hop("^likes"))
    positions, liked = g.graph.follow(fans, g.hop("likes"))
    assert (len(fans), len(positions), g.names(np.unique(liked))) == (LARGE, LARGE, ["n0"])
    assert len(prove(g.schema, run(g.graph, (Start(g.anchor("m9")), Follow(g.hop("likes")), End.LIST)))) == 10
