"""A model-written domain, filled with random facts and stored in one of the ways that real graphs are."""

import random
import string
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

from kg.ontology import Hop, Kind
from kg.schema import Schema
from kg.snapshot import Snapshot
from kg.terms import Term, Triple
from kg.text import FUNCTION_WORDS, folded_words
from kg.vocabulary import OWL, RDF, RDFS
from models.generator.made_up import person_name, variation
from models.generator.phrasebook import Phrasebook, plural

DOMAINS = Path(__file__).parent / "domains"
Domain = dict[str, Any]  # as domains/README.md lays out

_BASE = "http://example.org/"
_TYPE, _LABEL = NamedNode(RDF + "type"), NamedNode(RDFS + "label")
_SUBCLASS = NamedNode(RDFS + "subClassOf")
_MISSING = 0.08  # share of facts left out


def read_domains() -> dict[str, Domain]:
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(DOMAINS.glob("*.toml"))}


class World:
    def __init__(self, domain: Domain, rng: random.Random, as_classes: bool = False) -> None:
        """With `as_classes` its things are classes in a tree, as in an ontology."""
        self.domain, self._rng, self._as_classes = domain, rng, as_classes
        self.typed = rng.random() < 0.7 or as_classes
        self._lower_case = rng.random() < 0.2
        self._naming = rng.choices(["label", "property", "iri"], [60, 0 if as_classes else 27, 13])[0]
        self._prefixing = rng.choice([0.0, 0.0, 0.6])  # how often a value's name begins with its owner's
        self._has_namesakes = self.typed and rng.random() < 0.4
        self._camel_case = rng.random() < 0.5
        self._triples: list[Triple] = []
        self._things: dict[str, list[NamedNode]] = {}
        self._classes: dict[str, NamedNode] = {}
        self._properties: dict[str, tuple[NamedNode, bool]] = {}  # and whether it is stored backwards
        self._taken: set[tuple[NamedNode, str]] = set()
        self._is_link: dict[NamedNode, bool] = {}
        self._names: dict[NamedNode, str] = {}
        for key in sorted(domain["kinds"], key=self._depth):
            self._add_kind(key, domain["kinds"][key])
        for key, link in domain["links"].items():
            self._add_link(key, link)
        for key, value in domain["values"].items():
            self._add_value(key, value)
        if rng.random() < 0.35:
            self._add_decoys()
        self.snapshot = Snapshot.of(self._triples)

    def hop(self, schema: Schema, key: str) -> Hop:
        """The hop for a link's or value's key, backwards after `^`."""
        predicate, backwards = self._properties[key.lstrip("^")]
        return schema.ontology.canonical(Hop(self._id(predicate), backwards != key.startswith("^")))

    def kind(self, key: str) -> Kind | None:
        return Kind(self._id(self._classes[key])) if self.typed else None

    def named_things(self, key: str) -> dict[int, str]:
        found = ((self.snapshot.terms.find(node), self._names.get(node)) for node in self._things[key])
        return {node: name for node, name in found if node is not None and name}

    def phrasebook(self, schema: Schema) -> Phrasebook:
        kinds = self.domain["kinds"]
        book = Phrasebook(kinds={kind: kinds[key]["nouns"] for key in kinds if (kind := self.kind(key))})
        if self._as_classes:  # such a class is found only by its own name
            book.kinds = Phrasebook.from_labels(schema).kinds
        for key, link in self.domain["links"].items():
            for hop, side, end in (
                (self.hop(schema, key), "", "to"),
                (self.hop(schema, f"^{key}"), "back_", "from"),
            ):
                book.hops[hop].nouns += link.get(f"{side}nouns", [])
                book.hops[hop].verbs += link.get(f"{side}verbs", [])
                book.hops[hop].targets += kinds[link[end]]["nouns"]
        for key, value in self.domain["values"].items():
            words = book.hops[self.hop(schema, key)]
            words.nouns += value.get("nouns", [])
            words.greater, words.greatest = value.get("more", []), value.get("most", [])
            words.lesser, words.least = value.get("less", []), value.get("least", [])
            book.hops[self.hop(schema, f"^{key}")].targets += kinds[value["of"]]["nouns"]
        return book

    def _add_kind(self, key: str, kind: Domain) -> None:
        rng = self._rng
        noun = rng.choice([kind["nouns"][0], *kind["nouns"]])
        self._classes[key] = self._iri(plural(noun) if rng.random() < 0.15 else noun, f"class/{key}/")
        if parent := kind.get("within"):
            self._things[key] = rng.sample(self._things[parent], max(2, len(self._things[parent]) // 2))
            self._triples += [(self._classes[key], _SUBCLASS, self._classes[parent])] * self.typed
        else:
            self._things[key] = [
                self._add_thing(key, noun, i, name) for i, name in enumerate(self._names_of(kind))
            ]
        if self._as_classes:
            self._add_tree(key, noun)
        elif self.typed:
            self._triples += [(node, _TYPE, self._classes[key]) for node in self._things[key]]

    def _add_tree(self, key: str, noun: str) -> None:
        """Some go under others, and some are named after what they are under."""
        rng, things = self._rng, self._things[key]
        names = {node: self._names[node] for node in things if node in self._names}
        for i, node in enumerate(things):
            is_nested = i and "within" not in self.domain["kinds"][key] and rng.random() < 0.4
            self._triples.append(
                (node, _SUBCLASS, rng.choice(things[:i]) if is_nested else self._classes[key])
            )
        parents = {self._classes[key]: noun} | names
        for number, (parent, name) in enumerate(rng.choices(list(parents.items()), k=len(names) // 2)):
            word = rng.choice([*names.values(), *self.domain["kinds"][key]["nouns"]]).split()[0]
            things.append(self._add_thing(key, noun, 100 + number, f"{word} {name}"))
            self._triples.append((things[-1], _SUBCLASS, parent))

    def _names_of(self, kind: Domain) -> list[str]:
        if kind.get("person"):
            return [person_name(self._rng) for _ in range(12)]
        if not (names := kind.get("names")):
            return [""] * 20
        extra = [variation(names, self._rng) for _ in range(3)]
        if self._has_namesakes and self._names:
            # As a river, a town and a hotel may share a name, with or without the word "river".
            taken = self._rng.sample(sorted(self._names.values()), min(4, len(self._names)))
            nouns = [other["nouns"][0].title() for other in self.domain["kinds"].values()]
            extra += [*taken[:3], f"{taken[-1]} {self._rng.choice(nouns)}"]
        return list(dict.fromkeys([*names, *extra]))

    def _add_thing(self, key: str, noun: str, number: int, name: str) -> NamedNode:
        name = name.lower() if self._lower_case else name
        by_iri = name and self._naming == "iri"
        node = NamedNode(
            f"{_BASE}{key}/" + (quote(name.replace(" ", "_"), safe="") if by_iri else f"id={number}")
        )
        if name:
            self._names[node] = name
        if name and not by_iri:
            own = self._iri(["name", f"{noun} name"][len(key) % 2], f"{key}#")
            self._triples.append((node, _LABEL if self._naming == "label" else own, Literal(name)))
        return node

    def _add_link(self, key: str, link: Domain) -> None:
        rng, sources, targets = self._rng, self._things[link["from"]], self._things[link["to"]]
        pairs = [
            (source, target)
            for i, source in enumerate(sources)
            for target in rng.sample(targets, min(len(targets), rng.randint(1, 3) if link.get("many") else 1))
            if source != target and (i < 2 or rng.random() > _MISSING)
        ] or [(sources[0], targets[-1])]
        way = rng.choices(
            ["forward", "backward", "both"], rng.choice([[75, 25, 0], [75, 25, 0], [30, 10, 60]])
        )[0]
        if link.get("symmetric") or not link.get("back_labels"):
            way = "forward"
        ends = link["from"], link["to"]
        if way == "backward":
            predicate = self._property(key, link["back_labels"], ends[::-1], backwards=True)
            self._triples += [(target, predicate, source) for source, target in pairs]
            return
        predicate = self._property(key, link["labels"], ends)
        self._triples += [(source, predicate, target) for source, target in pairs]
        if way == "both":
            inverse = self._iri(rng.choice(link["back_labels"]), f"inverse/{key}/")
            self._triples.append((inverse, NamedNode(OWL + "inverseOf"), predicate))
        elif link.get("symmetric"):
            self._triples.append((predicate, _TYPE, NamedNode(OWL + "SymmetricProperty")))

    def _add_value(self, key: str, value: Domain) -> None:
        predicate = self._property(key, value["labels"], (value["of"], ""))
        for i, node in enumerate(self._things[value["of"]]):
            if i < 2 or self._rng.random() > _MISSING:
                self._triples.append((node, predicate, Literal(self._drawn(value))))

    def _drawn(self, value: Domain) -> str:
        rng = self._rng
        if "options" in value:
            return str(rng.choice(value["options"]))
        if "code" in value:
            return "".join(
                rng.choice({"#": string.digits, "?": string.ascii_uppercase}.get(c, c)) for c in value["code"]
            )
        if "dates" in value:
            return f"{rng.randint(*value['dates']):04}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        low, high = value.get("years") or value["numbers"]
        return (
            f"{rng.uniform(low, high):.2f}" if isinstance(low + high, float) else str(rng.randint(low, high))
        )

    def _add_decoys(self) -> None:
        """Things named by ordinary words of the questions, as keywords and titles often are."""
        said = " ".join(line.partition("=>")[0] for line in self.domain["questions"].splitlines())
        words = sorted({word for word in folded_words(said) if word.isalpha() and word not in FUNCTION_WORDS})
        predicate = self._iri(self._rng.choice(["keyword", "topic", "has theme", "mentions"]), "decoy/")
        holders = self._things[next(iter(self._things))]
        for number, word in enumerate(self._rng.sample(words, len(words) // 3)):
            node = NamedNode(f"{_BASE}decoy/id={number}")
            name = self._rng.choice([word, word, word.title(), f"The {word.title()}"])
            self._triples += [(node, _LABEL, Literal(name)), (self._rng.choice(holders), predicate, node)]

    def _property(
        self, key: str, labels: list[str], ends: tuple[str, str], backwards: bool = False
    ) -> NamedNode:
        """Properties that get the same label are one, unless they could then not be told apart."""
        label = self._rng.choice(labels)
        if not ends[1] and self._rng.random() < self._prefixing:
            label = f"{self.domain['kinds'][ends[0]]['nouns'][0]} {label.removeprefix('has ')}"
        predicate = self._iri(label, "")
        uses = {(predicate, self._root(ends[0]))}
        alike = self._is_link.setdefault(predicate, bool(ends[1])) == bool(ends[1])
        if not (self.typed and alike and self._taken.isdisjoint(uses)):
            predicate = NamedNode(predicate.value.replace(_BASE, f"{_BASE}{key}/"))
        self._taken |= uses
        self._properties[key] = predicate, backwards
        return predicate

    def _iri(self, label: str, folder: str) -> NamedNode:
        first, *rest = label.split()
        local = (
            first + "".join(word.title() for word in rest) if self._camel_case else "_".join(label.split())
        )
        return NamedNode(_BASE + folder + quote(local, safe=""))

    def _root(self, key: str) -> str:
        return self._root(parent) if (parent := self.domain["kinds"][key].get("within")) else key

    def _depth(self, key: str) -> int:
        return 1 + self._depth(parent) if (parent := self.domain["kinds"][key].get("within")) else 0

    def _id(self, term: Term) -> int:
        found = self.snapshot.terms.find(term)
        assert found is not None, f"{term} is in no triple"
        return found
