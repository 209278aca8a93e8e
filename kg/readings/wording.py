"""How a reading reads in English, in the graph's own words."""

from dataclasses import dataclass, replace

from kg.linking.mentions import Anchor
from kg.ontology import Hop, Kind
from kg.readings.clauses import Clauses, figure
from kg.readings.execute import State, split_filter
from kg.readings.grammar import profile_of
from kg.readings.steps import (
    Aggregate,
    Column,
    End,
    Follow,
    Keep,
    Linked,
    Measure,
    Or,
    Others,
    Reading,
    Start,
    Top,
)
from kg.schema import Schema


@dataclass(frozen=True)
class _Phrase:
    """A noun phrase."""

    words: str
    article: str = "the "
    several: bool = True
    restricted: bool = False  # it ends in a clause about its own noun
    nested: bool = False  # it ends in a noun that a further clause would seem to be about

    def __str__(self) -> str:
        return self.article + self.words

    def closed(self) -> "_Phrase":
        """In brackets, if what follows could be taken for a part of it."""
        return _Phrase(f"({self})", "", self.several) if self.restricted or self.nested else self


def in_words(schema: Schema, reading: Reading) -> str:
    """A short noun phrase, or a clause with "whether". The reading need not be finished."""
    steps = tuple(step for step in reading if not isinstance(step, Column | Aggregate | End))
    match reading[-1]:
        case End.COUNT:
            return f"the number of {_counted(schema, steps)}"
        case End.EXISTS:
            return _whether(schema, steps)
        case End.PERCENT:
            before, keep, alternatives = split_filter(steps)
            whole = _phrase(schema, before, counted=True).closed()
            return f"the percentage of {whole} {_filter(Clauses(schema, True), keep, alternatives)}"
        case End.DESCRIBE:
            return f"a description of {_phrase(schema, steps)}"
        case Aggregate(measure):
            return _of(Clauses(schema, True).measure(measure), _phrase(schema, steps))
    phrase = _phrase(schema, steps)
    if not (columns := [step.measure for step in reading if isinstance(step, Column)]):
        return str(phrase)
    one = Clauses(schema, False)
    titles = [f"its {one.measure(c)}" if c != Measure(()) else "itself" for c in columns]
    listed = " and ".join(filter(None, (", ".join(titles[:-1]), titles[-1])))
    return f"for {'each of ' if phrase.several else ''}{phrase}: {listed}"


def column_title(schema: Schema, state: State, measure: Measure) -> str:
    one = Clauses(schema, False)
    if measure != Measure(()):
        return one.measure(measure)
    followed = state.last_follow
    return (one.role(followed[1]) if followed else "") or one.noun(profile_of(schema, state))


def _of(attribute: str, owner: _Phrase) -> str:
    refers_back = not {"them", "they", "their"}.isdisjoint(attribute.split())
    return f"for {owner}: the {attribute}" if refers_back else f"the {attribute} of {owner}"


def _whether(schema: Schema, steps: Reading) -> str:
    last = steps[-1]
    if isinstance(last, Keep):
        subject, one = _phrase(schema, steps[:-1]), Clauses(schema, False)
        if isinstance(named := last.condition, Linked) and not named.path and not last.negated:
            return f"whether {one.name(named.anchor)} is {'among ' if subject.several else ''}{subject}"
        if not subject.several:
            pronoun, _, rest = one.condition(last.condition, last.negated).partition(" ")
            if pronoun == "whose":
                return f"whether {subject.closed()}'s {rest}"
            if rest.startswith(("is ", "has ")):
                return f"whether {subject.closed()} {rest}"
    return f"whether there are any {_counted(schema, steps)}"


def _counted(schema: Schema, steps: Reading) -> str:
    phrase = _phrase(schema, steps, counted=True)
    return phrase.words if phrase.article and not phrase.words[:1].isdigit() else f"things among {phrase}"


def _phrase(schema: Schema, steps: Reading, counted: bool = False) -> _Phrase:
    head = max(i for i, step in enumerate(steps) if isinstance(step, Start | Follow))
    tops = [step for step in steps[head:] if isinstance(step, Top)]
    many = counted or not tops or tops[-1].size is not None
    return _grown(Clauses(schema, many), schema, steps, many, counted)


def _grown(words: Clauses, schema: Schema, steps: Reading, many: bool, inflect: bool) -> _Phrase:
    """The phrase for the latest `Start` or `Follow`, with the clauses that the steps since then add."""
    before, last = steps[:-1], steps[-1]
    if isinstance(last, Start):
        return _source(words, schema, last.source, many)
    if isinstance(last, Follow):
        return _followed(words, schema, last.hop, _phrase(schema, before), many, inflect)
    if isinstance(last, Or) and all(isinstance(step, Start | Or) for step in steps):
        assert isinstance(last.condition, Linked)
        first, other = _phrase(schema, before).closed(), _source(words, schema, last.condition.anchor, True)
        return _Phrase(f"{first} and {other}", "", nested=other.restricted)
    if isinstance(last, Keep | Or):
        before, keep, alternatives = split_filter(steps)
        clause = _filter(words, keep, alternatives)
    elif isinstance(last, Top):
        clause = words.top(last)
    else:
        assert isinstance(last, Others)
        phrase = _grown(words, schema, before, many, True)
        return replace(phrase, words=f"{phrase.words}, other than {_phrase(schema, steps[:1])}", nested=True)
    phrase = _grown(words, schema, before, many, True)
    if phrase.nested or isinstance(before[-1], Top):
        phrase = replace(phrase.closed(), several=many)
    if isinstance(last, Top):
        size = f"{figure(last.size)} " if last.size else ""
        if not phrase.article:
            return _Phrase(f"{size or 'one '}of {phrase} {clause}", several=many, restricted=True)
        return _Phrase(f"{size}{phrase.words} {clause}", several=many, restricted=True)
    joint = " and " if phrase.restricted else " "
    link = last.condition if isinstance(last, Keep) else None
    nested = isinstance(link, Linked) and len(link.path) + (link.anchor.via is not None) > 1
    return replace(phrase, words=phrase.words + joint + clause, restricted=True, nested=nested)


def _source(words: Clauses, schema: Schema, source: Anchor | Kind | Hop, many: bool) -> _Phrase:
    if isinstance(source, Kind):
        return _Phrase(words.inflected(schema.words(source)), several=many)
    if isinstance(source, Hop):
        if role := words.role(source):
            return _Phrase(words.inflected(role), several=many)
        owned = words.role(source.flipped())
        clause = f"with some {owned}" if owned else words.link(source.flipped(), "something")
        return _Phrase(f"{words.noun(schema.beyond(source))} {clause}", several=many, restricted=True)
    if source.via is None:
        return _Phrase(words.name(source), "", several=False)
    clause = words.link(Hop(source.via), words.values(source))
    return _Phrase(f"{words.noun(schema.profile(source.nodes))} {clause}", several=many, restricted=True)


def _followed(words: Clauses, schema: Schema, hop: Hop, start: _Phrase, many: bool, inflect: bool) -> _Phrase:
    nested = bool(start.article) or start.restricted or start.nested
    if role := words.role(hop):
        noun = words.inflected(role) if inflect or start.several else role
        return _Phrase(f"{noun} of {start}", several=many and noun.endswith("s"), nested=nested)
    if not hop.inverse and not words.role(hop.flipped()):
        start, nested = start.closed(), False  # the verb comes after it
    clause = words.link(hop.flipped(), str(start), several=start.several)
    return _Phrase(f"{words.noun(schema.beyond(hop))} {clause}", several=many, restricted=True, nested=nested)


def _filter(words: Clauses, keep: Keep, alternatives: tuple[Or, ...]) -> str:
    clauses = [words.condition(keep.condition, keep.negated)]
    clauses += [words.condition(alternative.condition) for alternative in alternatives]
    return f"({' or '.join(clauses)})" if alternatives else clauses[0]
