"""Questions that must be declined, made by spoiling answerable ones."""

import random
import re
from collections.abc import Iterable
from dataclasses import replace

from kg.linking.mentions import Anchor
from kg.ontology import Hop
from kg.readings.steps import Keep, Linked, Or, Start, Step
from kg.readings.tokens import spell
from kg.schema import Schema
from kg.snapshot import Snapshot
from models.generator.examples import Example, thing
from models.generator.made_up import coined_word, person_name
from models.reader import Reader

_ONE_IN = 16  # of the examples, for each way of spoiling


def spoilt(examples: list[Example], schema: Schema, rng: random.Random) -> list[Example]:
    count = len(examples) // _ONE_IN
    made = [with_unknown_name(example, rng) for example in rng.sample(examples, count)]
    made += [with_absent_property(example, schema, rng) for example in rng.sample(examples, count)]
    return [example for example in made if example]


def with_unknown_name(example: Example, rng: random.Random) -> Example | None:
    """A name or value is changed for one that the graph lacks, though the two may share words."""
    anchors = [token for token in spell(example.reading) if isinstance(token, Anchor)]
    if not (said := [anchor for anchor in anchors if anchor.text.lower() in example.question.lower()]):
        return None
    known = rng.choice(said)
    words = known.text.split()
    words[rng.randrange(len(words))] = coined_word(rng)
    name = rng.choice([" ".join(words), " ".join(words), person_name(rng), coined_word(rng)])
    name = name.lower() if known.text.islower() and rng.random() < 0.7 else name
    question = re.sub(re.escape(known.text), lambda _: name, example.question, count=1, flags=re.IGNORECASE)
    reading = tuple(_renamed(step, known, thing([], name)) for step in example.reading)
    return Example(question, reading, answerable=False)


def with_absent_property(example: Example, schema: Schema, rng: random.Random) -> Example | None:
    """One of the properties that it needs is hidden."""
    tokens = spell(example.reading)
    hops = [token for token in tokens if isinstance(token, Hop)]
    hops += [Hop(token.via) for token in tokens if isinstance(token, Anchor) and token.via is not None]
    if not hops:
        return None
    hop = rng.choice(hops)
    hidden = frozenset({hop, schema.ontology.reverse(hop)}.intersection(schema.hops))
    return replace(example, answerable=False, hidden=hidden)


def without(reader: Reader, cuts: Iterable[tuple[Hop, Anchor | None]]) -> Reader:
    """The graph less each hop's triples: those at the anchor, or all of them."""
    graph = reader.schema.ontology
    rows = graph.edges.triples()
    for hop, anchor in cuts:
        for arc in graph.arcs(hop):
            cut = rows[:, 1] == arc.predicate
            if anchor:
                cut &= (rows[:, 2 * arc.inverse, None] == anchor.nodes).any(1)
            rows = rows[~cut]
    triples = ((graph.terms[s], graph.terms[p], graph.terms[o]) for s, p, o in rows.tolist())
    return Reader(Snapshot.of(triples), reader.embedder)


def _renamed(step: Step, old: Anchor, new: Anchor) -> Step:
    match step:
        case Start(source) if source is old:
            return Start(new)
        case Keep(Linked(path, anchor)) | Or(Linked(path, anchor)) if anchor is old:
            return replace(step, condition=Linked(path, new))
    return step
