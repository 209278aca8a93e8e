"""Whether a class's name means the class itself, or what falls under it."""

import re

from kg.linking.mentions import Mentions
from kg.ontology import Kind, Ontology

ABOUT_CLASSES = re.compile(
    r"\b((sub|super)-? ?(class|type|categor)|(parent|child|base) (class|categor)"
    r"|(kind|type|sort|form|varietie)s? of\b)",
    re.IGNORECASE,
)


def named_taxa(graph: Ontology, mentions: Mentions) -> set[Kind]:
    """Those that may stand for their subclasses: in "how many birds", but not in "kinds of bird"."""
    if ABOUT_CLASSES.search(mentions.question):
        return set()
    spans = [set(anchor.span) for anchor in mentions.anchors]
    return graph.taxa.intersection(
        Kind(int(anchor.nodes[0]))
        for anchor in mentions.anchors
        if len(anchor.nodes) == 1 and not any(set(anchor.span) < span for span in spans)
    )
