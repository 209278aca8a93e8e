"""Finding a question's things, values and numbers in plain text."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.linking.linker import Linker
from kg.linking.loose_ends import loose_ends
from kg.linking.mentions import Match
from kg.linking.numbers import find_numbers
from kg.rdf import read_body
from kg.schema import Schema
from kg.snapshot import Snapshot
from kg.text import split

GRAPH = """
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:v1 a :Vessel ; rdfs:label "Étoile du Nord" ; skos:altLabel "Polaris" ; :callSign "FX-2041" ;
    :colour "navy blue" ; :isCertified true ; :flag :dk ; :tonnage 300 .
:v2 a :Vessel ; rdfs:label "Kestrel" ; :colour "red" ; :isCertified false ; :flag :c2 .
:v3 a :Vessel ; rdfs:label "Kestrel" .
:v4 a :Vessel ; rdfs:label "1984" .
:h1 a :Harbour ; rdfs:label "Kestrel" .
:Port_Quillon a :Harbour .
:s1 a :Sailor ; :fullName "Sabine Okonkwo" ; :sex "F" .
:c1 a :Cargo ; rdfs:label "Battery" .
:s2 a :Sailor ; :firstName "Ines" ; :lastName "Varga" .
:s3 a :Sailor ; :firstName "Ines" ; :lastName "Moreau" .
:v5 a :Vessel ; rdfs:label "Albion (1902)" .
:Harbour rdfs:subClassOf :Place .
:dk rdfs:label "Denmark" .
:c2 rdfs:label "United States" .
"""
RARE = {"okonkwo", "kestral", "kestrel", "quillon", "zorvath"}


@pytest.fixture(scope="module")
def schema():
    return Schema(Snapshot.of(read_body(GRAPH.encode(), "text/turtle").triples()))


def link(schema, question, nearest=lambda texts: [[] for _ in texts]):
    return Linker(schema, lambda word: word not in RARE).link(question, nearest)


def found(schema, mentions):
    return {
        frozenset(schema.terms.value(node).rpartition("/")[2] for node in anchor.nodes.tolist()): anchor.match
        for anchor in mentions.anchors
    }


@pytest.mark.parametrize(
    ("question", "nodes", "match"),
    [
        ("who owns etoile du nord?", {"v1"}, Match.EXACT),
        ("who owns E\u0301TOILE DU NORD?", {"v1"}, Match.EXACT),
        ("where is Polaris", {"v1"}, Match.EXACT),
        ("whose call sign is fx 2041", {"v1"}, Match.EXACT),
        ("which are navy blue", {"v1"}, Match.EXACT),
        ("how deep is port quillon", {"Port_Quillon"}, Match.EXACT),
        ("what is Sabine Okonkwo's rank", {"s1"}, Match.EXACT),
        ("who built 1984", {"v4"}, Match.EXACT),
        ("where is Ines Varga", {"s2"}, Match.EXACT),
        ("who owns Albion", {"v5"}, Match.INFLECTED),
        ("what is the parent class of harbour", {"Harbour"}, Match.EXACT),
        ("who carries batteries", {"c1"}, Match.INFLECTED),
        ("who owns Kestral", {"v2", "v3"}, Match.TYPO),
        ("where is Ms. Okonkwo", {"s1"}, Match.PARTIAL),
        ("ships from the US", {"c2"}, Match.CODE),
        ("how many women are there", {"s1"}, Match.CODE),
        ("list certified ships", {"v1"}, Match.FLAG),
    ],
)
def test_a_mention_is_found(schema, question, nodes, match):
    assert found(schema, link(schema, question))[frozenset(nodes)] is match


def test_namesakes_are_one_anchor_for_each_class(schema):
    assert set(found(schema, link(schema, "where is Kestrel"))) == {
        frozenset({"v2", "v3"}),
        frozenset({"h1"}),
    }


@pytest.mark.parametrize("question", ["who owns Zorvath", "whose call sign is FX-2042", "what weighs 300"])
def test_no_whole_name_is_found_where_there_is_none(schema, question):
    assert set(found(schema, link(schema, question)).values()) <= {Match.PARTIAL}


def test_a_neighbour_in_meaning_must_be_very_near_or_spelt_alike(schema):
    denmark = next(term for term in range(len(schema.terms)) if schema.terms.value(term) == "Denmark")

    def nearest(texts):
        return [[(denmark, 0.7)] for _ in texts]

    assert found(schema, link(schema, "which are Danish", nearest)) == {frozenset({"dk"}): Match.SIMILAR}
    assert found(schema, link(schema, "which are from Sweden", nearest)) == {}


@pytest.mark.parametrize(
    ("question", "left"),
    [
        ("Which red ships sail from Zorvath Bay?", ["Zorvath Bay"]),
        ("Which red ships weigh over 900?", ["900"]),
        ("Is Ms. Okonkwo on a red ship? Tell me.", []),
        ("Which Ships Of The Fleet Are Red?", []),
    ],
)
def test_loose_ends(schema, question, left):
    mentions = link(schema, question)
    assert [mentions.text(span) for span in loose_ends(mentions, mentions.anchors, [])] == left


@pytest.mark.parametrize(
    ("text", "value", "digits"),
    [
        ("over 1,250,000.5 tons", 1_250_000.5, ""),
        ("under 2.5 million", 2_500_000, ""),
        ("about 40k", 40_000, ""),
        ("twenty-one ships", 21, ""),
        ("below -85", -85, ""),
        ("in 1994", 1994, "1994"),
        ("on 2021-03-05", math.nan, "20210305"),
        ("after March 5th, 2021", math.nan, "20210305"),
        ("before 5 March 2021", math.nan, "20210305"),
        ("since March 2021", math.nan, "202103"),
    ],
)
def test_numbers_and_dates(text, value, digits):
    [number] = find_numbers(split(text))
    assert (number.value, number.date_digits) == (pytest.approx(value, nan_ok=True), digits)


@given(st.text(st.sampled_from("Kestrel 09-.,'\"é\u0301²٣ß\u2019s"), min_size=1, max_size=40))
def test_any_text_links_within_its_own_words(schema, question):
    mentions = link(schema, question)
    for mention in [*mentions.anchors, *mentions.numbers]:
        assert mentions.text(mention.span) in mentions.question
        assert 0 <= mention.span.start < mention.span.stop <= len(mentions.words)


def test_a_common_word_after_a_title_is_a_surname():
    turtle = GRAPH + "".join(f':b{i} a :Sailor ; rdfs:label "{i}{i} Baker" .' for i in "ABCDE")
    schema = Schema(Snapshot.of(read_body(turtle.encode(), "text/turtle").triples()))
    assert [len(anchor.nodes) for anchor in link(schema, "where is Ms. Baker").anchors] == [5]
