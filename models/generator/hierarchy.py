"""Questions about the classes themselves: what lies under one, and what one lies under."""

import numpy as np

from kg.readings.steps import End, Follow, Keep, Linked, Reading, Start
from models.generator.examples import thing
from models.generator.noun_phrases import DeadEndError, PhraseMaker
from models.generator.phrasebook import plural

_KINDS = ("kind", "kind", "type", "type", "sort", "subclass", "subclass", "subtype")
_LOWER = (*_KINDS, "variety", "form", "child class", "subcategory")
_UPPER = (
    "parent class",
    "parent class",
    "superclass",
    "parent",
    "supertype",
    "parent category",
    "base class",
)


def about_classes(maker: PhraseMaker) -> tuple[str, Reading]:
    schema, rng, pick = maker.schema, maker.rng, maker.pick
    graph, down = schema.ontology, schema.ontology.subclass
    if down not in schema.hops:
        raise DeadEndError
    up = graph.reverse(down)
    upper = int(rng.choice(schema.beyond(up).sample))
    lower = int(rng.choice(graph.reach(np.array([upper]), down)))
    other = int(rng.choice([lower, rng.choice(schema.beyond(down).sample)]))
    x, y, z = map(schema.names.of, (upper, lower, other))
    under, over = (Start(thing([upper], x)), Follow(down)), (Start(thing([lower], y)), Follow(up))
    kind, kinds, parent, xs = pick(*_KINDS), plural(pick(*_LOWER)), pick(*_UPPER), pick(x, x, plural(x))
    listing = pick(
        f"{pick('what', 'which')} {kinds} of {xs} {pick('are there', 'are there', 'exist', 'do you know')}",
        f"{pick('what are', 'list', 'show me', 'name', 'give me')} {pick('the', 'all')} {kinds} of {xs}",
        f"{pick('what', 'which')} {pick('classes', 'things', 'terms')} are {kinds} of {xs}",
        f"{pick('what', 'which')} {kinds} does {x} have",
        f"what are the {pick('children', f'different {kinds}')} of {x}",
        f"{kinds} of {xs}",
    )
    counting = f"how many {kinds} {pick(f'of {xs} are there', f'does {x} have')}"
    rising = pick(
        *[f"{pick('what is', 'which is', 'name', 'give me')} the {parent} of {y}"] * 2,
        f"what are the {plural(parent)} of {y}",
        f"what is {y}'s {parent}",
        f"what is {y} a {kind} of",
        f"{y} is a {kind} of {pick('what', 'which class')}",
        f"what {pick('kind', 'type', 'sort')} of {pick(x, x, 'thing')} is {y}",
        f"which class does {y} {pick('fall under', 'inherit from', 'extend')}",
    )
    # Asked downwards, since only that way reaches past a direct parent.
    checking = f"is {pick(z, f'a {z}')} a {kind} of {x}"
    forms: list[tuple[str, Reading]] = [
        (listing, (*under, End.LIST)),
        (counting, (*under, End.COUNT)),
        (rising, (*over, End.LIST)),
        (checking, (*under, Keep(Linked((), thing([other], z))), End.EXISTS)),
    ]
    return rng.choices(forms, [4, 1, 4, 1.5])[0]
