"""SPARQL's punctuation. A pattern is a list of clauses, each a string."""

from collections import Counter
from collections.abc import Iterable

from pyoxigraph import Literal, NamedNode

from kg.terms import Term, Terms
from kg.vocabulary import OWL, RDF, RDFS, XSD

Pattern = list[str]

_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}


class Symbols:
    """The variables and prefixes of one query."""

    def __init__(self, terms: Terms) -> None:
        self._terms, self._counts, self._prefixes = terms, Counter[str](), set[str]()

    def variable(self, name: str) -> str:
        """A variable that the query does not have yet."""
        self._counts[name] += 1
        return f"?{name}{self._counts[name] if self._counts[name] > 1 else ''}"

    def term(self, id: int) -> str:
        term = self._terms[id]
        return self.iri(term.value) if isinstance(term, NamedNode) else str(term)

    def iri(self, iri: str) -> str:
        for prefix, namespace in _PREFIXES.items():
            if iri.startswith(namespace) and (name := iri[len(namespace) :]).isascii() and name.isalpha():
                self._prefixes.add(prefix)
                return f"{prefix}:{name}"
        return str(NamedNode(iri))

    def prologue(self) -> str:
        return "".join(f"PREFIX {prefix}: <{_PREFIXES[prefix]}>\n" for prefix in sorted(self._prefixes))


def can_be_written(term: Term) -> bool:
    """Not a blank node, nor text with "\\u", which SPARQL 1.1 unescapes before it even finds the quotes."""
    return isinstance(term, NamedNode) or (isinstance(term, Literal) and "\\u" not in str(term).lower())


def triple(subject: str, path: str, object: str) -> str:
    return f"{subject} {path} {object} ."


def group(pattern: Pattern) -> str:
    body = "\n".join(dict.fromkeys(pattern)).removesuffix(" .")
    # Not textwrap.indent, which also breaks at the Unicode line separators that a literal may hold.
    return "{\n  " + body.replace("\n", "\n  ") + "\n}" if "\n" in body else f"{{ {body} }}"


def any_of(patterns: list[Pattern]) -> Pattern:
    return patterns[0] if len(patterns) == 1 else [" UNION ".join(map(group, patterns))]


def select(projection: str, pattern: Pattern, modifiers: str = "") -> str:
    return f"SELECT {projection} WHERE {group(pattern)} {modifiers}".rstrip()


def subselect(projection: str, pattern: Pattern, modifiers: str = "") -> str:
    return group([select(projection, pattern, modifiers)])


def values(variable: str, terms: Iterable[str]) -> str:
    return f"VALUES {variable} {{ {' '.join(terms)} }}"


def exists(pattern: Pattern) -> str:
    return f"EXISTS {group(pattern)}"


def keep(test: str, negated: bool = False) -> str:
    """A filter on a test that is an `exists` or is in brackets."""
    if test.startswith("EXISTS"):
        return f"FILTER {'NOT ' if negated else ''}{test}"
    return f"FILTER(!{test})" if negated else f"FILTER{test}"
