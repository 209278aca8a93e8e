"""Hops, measures and conditions as pieces of English."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from kg.linking.mentions import Anchor, Match, Number
from kg.ontology import Hop, Kind
from kg.phrasing import PREPOSITIONS, Shape, label_shape
from kg.readings.steps import Average, Compare, Condition, Has, Linked, Measure, Path, Tally, Top
from kg.schema import Profile, Schema, Sort
from kg.typical import typical_noun
from kg.vocabulary import RDFS

_THAN = {"<": "less than", "<=": "at most", "=": "exactly", ">=": "at least", ">": "more than"}
_WHEN = {"<": "before", "<=": "no later than", "=": "in", ">=": "no earlier than", ">": "after"}
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}


def plural(noun: str) -> str:
    words = noun.split(" ")
    head = next((i - 1 for i, word in enumerate(words) if i and word in PREPOSITIONS), len(words) - 1)
    word = words[head]
    if word in _IRREGULAR:
        words[head] = _IRREGULAR[word]
    elif word.endswith(("ss", "us", "x", "ch", "sh")):
        words[head] += "es"
    elif word.endswith("y") and word[-2:-1] not in "aeiou":
        words[head] = word[:-1] + "ies"
    elif not word.endswith("s") and word not in _IRREGULAR.values():
        words[head] += "s"
    return " ".join(words)


def iso_date(number: Number) -> str:
    """As much of YYYY-MM-DD as the question gave."""
    digits = number.date_digits
    return "-".join(filter(None, (digits[:4], digits[4:6], digits[6:])))


def figure(number: Number) -> str:
    return np.format_float_positional(number.value, trim="-")


class Clauses:
    """Words about one thing or, if `many`, about several."""

    def __init__(self, schema: Schema, many: bool) -> None:
        self._schema, self._many = schema, many
        self._be, self._have = ("are", "have") if many else ("is", "has")
        self._it, self._its = ("them", "their") if many else ("it", "its")

    def inflected(self, noun: str) -> str:
        return plural(noun) if self._many else noun

    def noun(self, profile: Profile) -> str:
        """What such nodes are."""
        unclassed = {Sort.THING: "thing", Sort.DATE: "date"}.get(profile.sort, "value")
        return self.inflected(typical_noun(self._schema, profile) or unclassed)

    def role(self, hop: Hop) -> str:
        """The noun for a hop's targets, as in "the captain of", or "" if its name does not give one."""
        if self._schema.terms.value(hop.predicate) == RDFS + "subClassOf":
            return "subclass" if hop.inverse else "parent class"
        shape, core = label_shape(self._schema.words(hop))
        return core if shape in ((Shape.ROLE,) if hop.inverse else (Shape.NOUN, Shape.PLURAL)) else ""

    def name(self, anchor: Anchor) -> str:
        """An anchor's name, with its class where something else has that name too."""
        schema, edges = self._schema, self._schema.snapshot.edges
        if anchor.via is not None:
            return f"one {Clauses(schema, False).link(Hop(anchor.via), self.values(anchor))}"
        if anchor.match is Match.PARTIAL and len(anchor.nodes) > 1:
            return _either(map(schema.names.of, anchor.nodes[:3].tolist()))
        for label in schema.names.labels:
            namesakes = edges.follow(edges.follow(anchor.nodes[:1], label)[1], label, inverse=True)[1]
            if len(namesakes) > 1 and not np.isin(namesakes, anchor.nodes).all():
                return f"{schema.kind_words(schema.profile(anchor.nodes))} {anchor.text}".lstrip()
        return anchor.text

    def values(self, anchor: Anchor) -> str:
        return _either(map(self._schema.terms.value, anchor.values)) or anchor.text

    def link(self, hop: Hop, target: str, negated: bool = False, several: bool = False) -> str:
        """A relative clause which says that the hop leads to `target`."""
        shape, core = label_shape(self._schema.words(hop))
        no = " not" if negated else ""
        if self.role(hop) and (own := self.role(hop.flipped())):
            return f"that {self._be}{no} {plural(own) if self._many else _indefinite(own)} of {target}"
        if self.role(hop):
            if shape is Shape.PLURAL:
                return f"whose {core}{' do not' if negated else ''} include {target}"
            return f"whose {core} is{no}{' one of' if several else ''} {target}"
        if self.role(hop.flipped()):
            return f"that {self._be}{no} {'among ' if shape is Shape.PLURAL else ''}the {core} of {target}"
        plural_subject = several if hop.inverse else self._many
        verb = _conjugated(shape, core, plural_subject, negated)
        return f"that {target} {verb}" if hop.inverse else f"that {verb} {target}"

    def condition(self, condition: Condition, negated: bool = False) -> str:
        no = " not" if negated else ""
        match condition:
            case Kind():
                kind = self._schema.words(condition)
                return f"that {self._be}{no} {plural(kind) if self._many else _indefinite(kind)}"
            case Linked((), Anchor(via=int(via)) as anchor):
                return self.link(Hop(via), self.values(anchor), negated)
            case Linked((), anchor):
                return f"that {self._be}{no} {self.name(anchor)}"
            case Linked(path, anchor):
                return self._linked(path, anchor, negated)
            case Has(path):
                return f"that {self._have} {'no' if negated else 'some'} {self.ends(path)}"
            case Compare(measure):
                return f"whose {self.measure(measure)} is{no} {self._comparison(condition)}"

    def top(self, top: Top) -> str:
        if top.measure.tally is Tally.FREQUENCY:
            return f"that {'occur' if self._many else 'occurs'} {'most' if top.greatest else 'least'} often"
        if top.measure.tally is Tally.COUNT:
            return f"with the {'most' if top.greatest else 'fewest'} {self.ends(top.measure.path, many=True)}"
        extremes = ("earliest", "latest") if top.measure.dated else ("least", "greatest")
        return f"with the {extremes[top.greatest]} {self.measure(top.measure)}"

    def measure(self, measure: Measure) -> str:
        if measure.tally is Tally.FREQUENCY:
            return "number of occurrences"
        lead = {Tally.COUNT: "number of ", Tally.SUM: "total ", Tally.MEAN: "average "}.get(measure.tally, "")
        return lead + self.ends(measure.path, many=measure.tally is Tally.COUNT)

    def ends(self, path: Path, many: bool = False) -> str:
        """What a path leads to, without an article."""
        *before, hop = path
        of_ends, beyond = Clauses(self._schema, many), self._schema.beyond(hop)
        owner = self._it
        if before and self.role(before[-1]):
            owner = f"{self._its} {self.ends(tuple(before))}"
        elif before:
            owner = f"the {self.ends(tuple(before), many=True)}"
        role = self.role(hop)
        if not role and beyond.sort is not Sort.THING:
            role = f"'{self._schema.words(hop)}' {Clauses(self._schema, False).noun(beyond)}"
        if role and before and self.role(before[-1]) and not many:
            return f"{self.ends(tuple(before))}'s {role}"
        if role:
            return of_ends.inflected(role) + (f" of {owner}" if before else "")
        if back := self.role(hop.flipped()):
            return f"{of_ends.noun(beyond)} with {owner} as {back}"
        if not before and not hop.inverse and self._many:
            return f"{of_ends.noun(beyond)} {of_ends.link(hop.flipped(), 'they', several=True)}"
        return (
            f"{of_ends.noun(beyond)} {of_ends.link(hop.flipped(), owner, several=owner.startswith('the '))}"
        )

    def _linked(self, path: Path, anchor: Anchor, negated: bool) -> str:
        one, target = Clauses(self._schema, False), self.name(anchor)
        for previous, hop in reversed(list(pairwise(path))):
            target = f"{_indefinite(one.noun(self._schema.beyond(previous)))} {one.link(hop, target)}"
        return self.link(path[0], target, negated)

    def _comparison(self, compare: Compare) -> str:
        dated, operand = compare.measure.dated, compare.operand
        relation = (_WHEN if dated else _THAN)[compare.operator]
        if isinstance(operand, Number):
            return f"{relation} {iso_date(operand) if dated else figure(operand)}"
        relation = "the same as" if compare.operator == "=" else relation
        if isinstance(operand, Average):
            return f"{relation} the average"
        if isinstance(operand, Anchor):
            return f"{relation} that of {self.name(operand)}"
        return f"{relation} {self._its} {self.measure(operand)}"


def _conjugated(shape: Shape, core: str, many: bool, negated: bool) -> str:
    """A name such as "visited", "reports to" or "built by" as the verb of a clause."""
    verb, _, rest = core.partition(" ")
    if shape is Shape.VERB:
        return f"never {core}" if negated else core
    if shape is not Shape.PHRASE or not verb.endswith("s") or verb.endswith("ss"):
        return f"{'are' if many else 'is'}{' not' if negated else ''} {core}"
    if verb.endswith(("ies", "sses", "ches", "shes", "oes")) and len(verb) > 4:
        bare = verb[:-3] + "y" if verb.endswith("ies") else verb[:-2]
    else:
        bare = verb[:-1]
    if negated:
        return f"{'do' if many else 'does'} not {bare} {rest}"
    return f"{bare} {rest}" if many else core


def _indefinite(noun: str) -> str:
    return f"{'an' if noun.startswith(('a', 'e', 'i', 'o')) else 'a'} {noun}"


def _either(names: Iterable[str]) -> str:
    texts = list(dict.fromkeys(names))
    return " or ".join(texts[:2] + ["the like"] * (len(texts) > 2))
