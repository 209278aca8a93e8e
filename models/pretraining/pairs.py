"""Questions that come with a query but no graph. Each batch gets a small graph made from its queries."""

import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode

from kg.ontology import Hop, Kind
from kg.readings.steps import End, Follow, Keep, Linked, Start, Step
from kg.snapshot import Snapshot
from kg.terms import RDFS_LABEL, Triple
from kg.text import FUNCTION_WORDS, folded_words, split
from kg.vocabulary import RDF
from models.generator.examples import Example, thing

Pattern = tuple[str, str, str]  # IRIs, and variables that start with "?"

_TYPE = RDF + "type"
_TYPING = (_TYPE, "/P31", "type.object.type")
_PREFIX = re.compile(r"PREFIX (\w*): ?<([^>]*)>")
_VALUES = re.compile(r"VALUES (\?\w+) \{ (<[^>]*>) \}")
_UNEQUAL = re.compile(r"FILTER \( \?\w+ != \?\w+ +\)")
_TERM = r"(\?\w+|<[^>]*>|\w+:[\w-]+)"
_PATTERN = re.compile(rf"\s*{_TERM}\s+{_TERM}\s+{_TERM}\s*\.?\s*")
_MOST_OF_ONE_SHAPE = 70  # questions for each choice of properties
_RIVALS = 5  # other properties given to each thing


@dataclass(frozen=True)
class Pair:
    question: str
    patterns: tuple[Pattern, ...]
    answer: str  # the variable asked for
    end: End
    labels: dict[str, str]


def read_pairs(path: Path, rng: random.Random) -> list[Pair]:
    """The rows whose query is a plain pattern of triples, without too many of any one kind."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    usage = Counter(word for row in rows for word in set(folded_words(row["question"])))
    by_shape = defaultdict(list)
    for row in rng.sample(rows, len(rows)):
        if (pair := _parsed(row)) and (pair := _named(pair, usage)):
            by_shape[tuple((p, s.startswith("?")) for s, p, _ in pair.patterns)].append(pair)
    most = _MOST_OF_ONE_SHAPE if len(by_shape) < 500 else _MOST_OF_ONE_SHAPE // 7
    return [pair for pairs in by_shape.values() for pair in pairs[:most]]


def graph_for(pairs: Sequence[Pair], rng: random.Random) -> tuple[Snapshot, list[Example]]:
    labels = {iri: label for pair in pairs for iri, label in pair.labels.items()}
    properties = sorted({p for pair in pairs for _, p, _ in pair.patterns} - {_TYPE})
    triples: list[Triple] = [
        (NamedNode(iri), RDFS_LABEL, Literal(label)) for iri, label in labels.items() if iri != _TYPE
    ]
    for pair in pairs:
        nodes: dict[str, NamedNode | BlankNode] = {
            end: BlankNode() if end.startswith("?") else NamedNode(end)
            for s, _, o in pair.patterns
            for end in (s, o)
        }
        triples += [(nodes[s], NamedNode(p), nodes[o]) for s, p, o in pair.patterns]
        classes = {o for _, p, o in pair.patterns if p == _TYPE}
        for node in (node for end, node in nodes.items() if end not in classes):
            for rival in map(NamedNode, rng.sample(properties, min(_RIVALS, len(properties)))):
                triples.append(
                    (node, rival, BlankNode()) if rng.random() < 0.7 else (BlankNode(), rival, node)
                )
    snapshot = Snapshot.of(triples)
    return snapshot, [
        Example(pair.question, steps) for pair in pairs if (steps := tuple(_steps(pair, snapshot)))
    ]


def _parsed(row: dict[str, Any]) -> Pair | None:
    prefixes, query = dict(_PREFIX.findall(row["sparql"])), _UNEQUAL.sub("", _PREFIX.sub("", row["sparql"]))
    for variable, iri in _VALUES.findall(query):
        query = re.sub(re.escape(variable) + r"\b", iri, _VALUES.sub("", query))
    head, _, body = query.rpartition("{")
    body, _, tail = body.partition("}")
    asked = re.findall(r"\?\w+", head)
    if (
        _PATTERN.sub("", body)
        or tail.strip(" }")
        or not asked
        or "." in head
        or re.search(r"SELECT (DISTINCT )?\?\w+ \?", head)
    ):
        return None

    def expanded(term: str) -> str:
        prefix, _, local = term.partition(":")
        iri = prefixes[prefix] + local if prefix in prefixes else term.strip("<>")
        return _TYPE if iri.endswith(_TYPING) else iri

    patterns = tuple((expanded(s), expanded(p), expanded(o)) for s, p, o in _PATTERN.findall(body))
    if (
        not patterns
        or "/prop/statement/" in row["sparql"]
        or any(p != _TYPE and p not in row["labels"] for _, p, _ in patterns)
    ):
        return None
    labels = {
        iri: label for iri, label in row["labels"].items() if any(iri in pattern for pattern in patterns)
    }
    return Pair(
        row["question"], patterns, asked[0], End.COUNT if "COUNT" in head.upper() else End.LIST, labels
    )


def _named(pair: Pair, usage: Counter[str]) -> Pair | None:
    """Where the source gives a thing no label, the question's one run of rare words is taken for it."""
    nameless = {
        end for s, _, o in pair.patterns for end in (s, o) if end[0] != "?" and end not in pair.labels
    }
    if not nameless:
        return pair
    words = [word for word in split(pair.question) if word.folded]
    rare = [i for i, word in enumerate(words) if usage[word.folded] < 12]
    between = range(rare[0], rare[-1] + 1) if rare else range(0)
    if len(nameless) > 1 or not 1 < len(between) < 6:
        return None
    if any(i not in rare and words[i].folded not in FUNCTION_WORDS for i in between):
        return None
    name = pair.question[words[rare[0]].start : words[rare[-1]].end]
    return Pair(pair.question, pair.patterns, pair.answer, pair.end, {**pair.labels, nameless.pop(): name})


def _steps(pair: Pair, snapshot: Snapshot) -> list[Step]:
    """From one named thing to the answer, with the others as conditions. Empty if it is no such chain."""

    def term(iri: str) -> int:
        return snapshot.terms.find(NamedNode(iri)) or 0

    arcs = [
        (here, Hop(term(p), inverse), there)
        for s, p, o in pair.patterns
        if p != _TYPE
        for here, inverse, there in ((s, False, o), (o, True, s))
    ]
    chain: list[list[Step]] = []
    here, came_from, used = pair.answer, "", 0
    while here.startswith("?") and len(chain) < 4:
        onward = sorted((a for a in arcs if a[0] == here and a[2] != came_from), key=lambda a: a[2][0] != "?")
        if not onward or any(there.startswith("?") for _, _, there in onward[1:]):
            return []
        (_, hop, there), *conditions = onward
        kinds = [Kind(term(o)) for s, p, o in pair.patterns if s == here and p == _TYPE and o[0] != "?"]
        links = [Linked((h,), thing([term(end)], pair.labels[end])) for _, h, end in conditions]
        chain.append([Follow(hop.flipped()), *map(Keep, kinds), *map(Keep, links)])
        here, came_from, used = there, here, used + len(onward) + len(kinds)
    if used != len(pair.patterns) or here not in pair.labels:
        return []
    return [
        Start(thing([term(here)], pair.labels[here])),
        *(s for steps in chain[::-1] for s in steps),
        pair.end,
    ]
