"""The class by which a set of things would be called."""

from kg.ontology import Kind
from kg.schema import Profile, Schema

_MOST_OF_THEM = 0.7
_KINDS_TRIED = 4


def typical_kind(schema: Schema, profile: Profile) -> Kind | None:
    """The smallest class that most of them belong to: "wine", where the commonest stated is "merlot"."""
    if len(profile.kinds) == 1:
        return profile.kinds[0]
    graph = schema.ontology
    kinds = sorted(graph.wider_kinds(profile.kinds[:_KINDS_TRIED]).intersection(schema.kinds))
    covering = [kind for kind in kinds if graph.are_members(profile.sample, kind).mean() >= _MOST_OF_THEM]
    return min(covering, key=lambda k: (len(graph.members(k)), -len(graph.wider_kinds([k]))), default=None)


def typical_noun(schema: Schema, profile: Profile) -> str:
    return schema.words(kind) if (kind := typical_kind(schema, profile)) else ""
