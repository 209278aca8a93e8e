import random

import pytest

from models.answerer.checking import supported_sentences
from models.answerer.wording import Fact, plain_sentences

FACTS = [
    Fact("Alien", "type", "Film"),
    Fact("Alien", "directed by", "Ridley Scott"),
    Fact("Alien", "written by", "Dan O'Bannon"),
    Fact("Alien", "written by", "R. Shusett"),
    Fact("Alien", "release year", "1979"),
    Fact("Alien", "balance", "-3.5"),
    Fact("Alien", "has sequel", "Aliens"),
    Fact("Aliens", "directed by", "James Cameron"),
    Fact("Ridley Scott", "born in", "South Shields"),
    Fact("Ridley Scott", "parent", "Elizabeth"),
    Fact("Ridley Scott", "former spouse", "Sandy"),
]


def kept(text):
    return [sentence.text for sentence in supported_sentences(text, FACTS)]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Alien is a film directed by Ridley Scott.", [0, 1]),
        ("Alien was written by Dan O'Bannon and R. Shusett, and has a release year of 1979.", [2, 3, 4]),
        ("Alien was directed by Ridley Scott, who was born in South Shields.", [1, 8]),
        ("James Cameron directed Aliens.", [7]),
        ("Elizabeth is the parent of Ridley Scott.", [9]),
        ("Alien's sequel is Aliens.", [6]),
    ],
)
def test_true_sentences_are_kept_with_their_facts(text, facts):
    assert supported_sentences(text, FACTS) == [(text, tuple(FACTS[i] for i in facts))]


@pytest.mark.parametrize(
    "text",
    [
        "Ridley Scott was directed by Alien.",
        "Alien directed Ridley Scott.",
        "Ridley Scott is the parent of Elizabeth.",
        "Alien was written by Ridley Scott.",
        "Alien was directed by James Cameron.",
        "Aliens was directed by Ridley Scott.",
        "Alien was not directed by Ridley Scott.",
        "Alien was directed by Ridley Scott and Dan O'Bannon.",
        "Alien was directed by Ridley Scott and was born in South Shields.",
        "Alien has the sequel Aliens, which was directed by James Cameron and written by Dan O'Bannon.",
        "Alien is a famous film.",
        "Alien has a release year of 1978.",
        "Alien has a release year of 1979.5.",
        "Alien has a balance of 3.5.",
        "Ridley Scott's spouse is Sandy.",
        "It was directed by Ridley Scott.",
        "Alien was written by Dan O'Bannon",
    ],
)
def test_false_unsupported_and_unfinished_sentences_are_dropped(text):
    assert kept(text) == []


def test_a_pronoun_gets_its_name_when_a_sentence_between_is_dropped():
    text = "Alien is a film. It won an Oscar. Its release year is 1979. It was directed by James Cameron."
    assert kept(text) == ["Alien is a film.", "Alien's release year is 1979."]


def test_plain_sentences():
    facts = [*FACTS[:5], Fact("Rhine", "flows through", "Basel"), Fact("Ann", "knows", "Bo Jr.")]
    assert plain_sentences(facts) == [
        "Alien is a Film.",
        "Alien is directed by Ridley Scott.",
        "Alien is written by Dan O'Bannon and R. Shusett.",
        "Alien has release year 1979.",
        "Rhine flows through Basel.",
        "Ann knows: Bo Jr.",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_a_plain_sentence_is_accepted_exactly_when_its_fact_holds(seed):
    rng = random.Random(seed)
    names = ["Ann", "Ann Lee", "C++ (1.0)", "St. Ives", "-7", "7"]
    relations = ["type", "knows", "part of", "is part of", "has part", "owner", "owned by", "lives in"]
    relations.remove(rng.choice(["part of", "is part of"]))  # they read the same
    possible = [Fact(s, relation, o) for s in names for relation in relations for o in names if s != o]
    facts = rng.sample(possible, 40)
    for fact in possible:
        assert bool(supported_sentences(plain_sentences([fact])[0], facts)) == (fact in facts), fact
