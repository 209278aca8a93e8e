"""The IRI conventions of Wikidata and of other Wikibase sites."""

import re
from typing import NamedTuple

RANK = "http://wikiba.se/ontology#rank"
DEPRECATED = "http://wikiba.se/ontology#DeprecatedRank"
CLAIM, DIRECT, VALUE = "", "direct/", "statement/"
# What tells a property's other predicates from its direct claim.
ROLE_WORDS = {CLAIM: "statement", VALUE: "value", "qualifier/": "qualifier", "reference/": "reference"}

_PROPERTY = re.compile(r"(.+)/prop/(|direct/|statement/|qualifier/|reference/)(P[0-9]+)")


class Property(NamedTuple):
    """One of the several predicates that a site has for each of its properties."""

    site: str
    role: str
    code: str

    @property
    def entity(self) -> str:
        """The IRI that bears the property's label."""
        return f"{self.site}/entity/{self.code}"

    def iri(self, role: str) -> str:
        return f"{self.site}/prop/{role}{self.code}"


def is_statement(iri: str) -> bool:
    return "/entity/statement/" in iri


def property_of(iri: str) -> Property | None:
    match = _PROPERTY.fullmatch(iri)
    return Property(*match.groups()) if match else None
