"""Questions of several hops, made by putting one person's question inside another's.

Nearly all of the corpus asks for one hop. Left so, it would teach that its topics never need a second.
"""

import random
import re
from collections.abc import Iterator, Sequence

from kg.phrasing import Shape, label_shape
from kg.readings.steps import End
from models.pretraining.pairs import Pair

_AS_NOUN_PHRASE = (
    (r"(?:what|who|which)(?: is| was| are|'s) (?:the name of )?((?:the|an?) .+|.+'s .+)", r"\1"),
    (r"name (?:an?|the|one) (.+)", r"the \1"),
    (r"who (?!is|was|are|did|does)(.+)", r"the person who \1"),
    (r"(?:what|which) (\w+(?: \w+)?) (?:does|did|do) (.+)", r"the \1 that \2"),
    (r"(?:what|which) (\w+) (?:is|was) (\w+ed (?:by|in|on) .+)", r"the \1 \2"),
    (r"(?:what|which) (\w+) (\w+(?:ed|s) .+)", r"the \1 that \2"),
)
_INNER_HOPS = (1, 1, 2)


def composed(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    single = [pair for pair in pairs if len(pair.patterns) == 1 and _name(pair) and pair.end is End.LIST]
    for outer in single:
        for depth in range(rng.choice(_INNER_HOPS)):
            inner = rng.choice(single)
            if phrase := _noun_phrase(inner, rng):
                outer = _nested(outer, inner, phrase, f"?inner{depth}")
        if len(outer.patterns) > 1:
            yield outer


def _thing(pair: Pair) -> str:
    return next((end for s, _, o in pair.patterns for end in (s, o) if not end.startswith("?")), "")


def _name(pair: Pair) -> re.Match[str] | None:
    name = pair.labels.get(_thing(pair))
    return re.search(rf"\b{re.escape(name)}\b", pair.question, re.IGNORECASE) if name else None


def _noun_phrase(pair: Pair, rng: random.Random) -> str:
    question = pair.question.strip(" ?.")
    phrases = [
        found.expand(rewritten)
        for pattern, rewritten in _AS_NOUN_PHRASE
        if (found := re.fullmatch(pattern, question, re.IGNORECASE))
    ][:1] * 3
    [(subject, predicate, _)] = pair.patterns
    name, (shape, words) = pair.labels[_thing(pair)], label_shape(pair.labels.get(predicate, "type").lower())
    if (shape in (Shape.NOUN, Shape.PLURAL)) if subject[0] != "?" else shape is Shape.ROLE:
        phrases += [f"the {words} of {name}", f"{name}'s {words}"] * 2
    elif subject[0] == "?":
        phrases.append(
            f"the ones with {words} {name}" if shape is Shape.NOUN else f"the things {words} {name}"
        )
    return rng.choice(phrases) if phrases else ""


def _nested(outer: Pair, inner: Pair, phrase: str, variable: str) -> Pair:
    if not (name := _name(outer)):
        return outer
    replaced = _thing(outer)
    before = re.sub(r"\bthe (\w+ )?$", "", outer.question[: name.start()], flags=re.IGNORECASE)
    patterns = [tuple(variable if end == replaced else end for end in pattern) for pattern in outer.patterns]
    patterns += [
        tuple(variable if end == inner.answer else end for end in pattern) for pattern in inner.patterns
    ]
    labels = {iri: label for iri, label in outer.labels.items() if iri != replaced} | inner.labels
    question = before + phrase + outer.question[name.end() :]
    return Pair(question, tuple((s, p, o) for s, p, o in patterns), outer.answer, End.LIST, labels)
