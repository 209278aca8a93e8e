"""The words with which a question can name a graph's properties and classes."""

from collections import defaultdict
from dataclasses import dataclass, field

from kg.ontology import Hop, Kind
from kg.phrasing import Shape, label_shape
from kg.schema import Schema
from kg.vocabulary import RDF, RDFS


@dataclass
class Phrases:
    """Of one hop, from x to y."""

    nouns: list[str] = field(default_factory=list)  # y is the ___ of x
    verbs: list[str] = field(default_factory=list)  # x ___ y
    targets: list[str] = field(default_factory=list)  # y is a ___
    greater: list[str] = field(default_factory=list)  # "heavier"
    greatest: list[str] = field(default_factory=list)
    lesser: list[str] = field(default_factory=list)
    least: list[str] = field(default_factory=list)


@dataclass
class Phrasebook:
    hops: dict[Hop, Phrases] = field(default_factory=lambda: defaultdict(Phrases))
    kinds: dict[Kind, list[str]] = field(default_factory=dict)

    @classmethod
    def from_labels(cls, schema: Schema) -> "Phrasebook":
        book = cls(kinds={kind: [_singular(schema.words(kind))] for kind in schema.kinds})
        for hop in schema.hops:
            book.hops[hop].targets += [
                noun for kind in schema.beyond(hop).kinds[:1] for noun in book.kinds[kind]
            ]
            if not hop.inverse and not schema.terms.value(hop.predicate).startswith((RDF, RDFS)):
                label = schema.words(hop)
                _read_label(label, book.hops[hop], book.hops[schema.ontology.reverse(hop)])
                # "vessel tonnage" is also just the tonnage.
                owners = schema.beyond(schema.ontology.reverse(hop)).kinds
                for prefix in (f"{noun} " for kind in owners for noun in book.kinds[kind]):
                    book.hops[hop].nouns += [label.removeprefix(prefix)] if label.startswith(prefix) else []
        return book


def _read_label(label: str, forward: Phrases, backward: Phrases) -> None:
    shape, core = label_shape(label)
    first, _, rest = core.partition(" ")
    match shape:
        case Shape.ROLE:
            backward.nouns.append(core)
        case Shape.PASSIVE:
            action = core.removesuffix(" by")
            forward.verbs += [f"is {core}", f"was {core}"]
            forward.nouns += _agents(action)
            backward.verbs += [action, f"has {action}"]
        case Shape.PHRASE:
            forward.verbs.append(core if first.endswith("s") else f"is {core}")
        case Shape.PLACED:
            forward.nouns.append(rest)
            forward.verbs += [f"is {first}", f"is {core}"]
        case Shape.VERB:
            forward.verbs.append(core)
            backward.verbs.append(f"was {core} by")
        case Shape.PLURAL if not rest and not label.startswith("ha"):
            forward.nouns.append(_singular(core))
            forward.verbs.append(core)
        case _ if rest and first.endswith("ed"):  # "awarded prizes"
            forward.nouns.append(_singular(rest))
            forward.verbs.append(first)
        case _:
            forward.nouns.append(_singular(core))
            forward.verbs.append(f"has {_singular(core)}")


def _agents(participle: str) -> list[str]:
    """Who does it: "edited" gives editor. A near miss such as "editer" embeds much the same."""
    if participle.endswith(("ated", "cted", "ited", "ised", "nted")):
        return [participle[:-2] + "or"]
    if participle.endswith("tten"):
        return [participle[:-3] + "er"]
    return [participle[:-2] + "er"] if participle.endswith(("ed", "en")) else []


def _singular(noun: str) -> str:
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    return noun[:-1] if noun.endswith("s") and not noun.endswith(("ss", "us", "is")) else noun


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if head in ("person", "child"):
        return {"person": "people", "child": "children"}[head] + of + rest
    if head.endswith("y") and head[-2:-1] not in "aeiou":
        return head[:-1] + "ies" + of + rest
    return head + ("es" if head.endswith(("s", "x", "ch", "sh")) else "s") + of + rest


def plural_verb(verb: str) -> str:
    """The form after "they", which is also the one after "does it", except for "to be"."""
    first, space, rest = verb.partition(" ")
    if first in ("is", "was", "has", "does", "goes"):
        first = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}[first]
    elif first in ("lies", "dies", "ties"):
        first = first[:-1]
    elif first.endswith(("sses", "ches", "shes", "xes")):
        first = first[:-2]
    else:
        first = _singular(first)
    return first + space + rest
