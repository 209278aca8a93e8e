"""owl:sameAs. One alias stands for each group, so a group is one answer and is never squared."""

from functools import cache, cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kg.adjacency import Adjacency
from kg.edge_table import distinct, spread
from kg.meaning.routes import NO_IDS, Arc, Either, Link, Mask, Pairs, Repeat, among
from kg.meaning.stated import Stated, Statement
from kg.terms import Ids
from kg.vocabulary import OWL

SAME_AS = OWL + "sameAs"


class Identity:
    def __init__(self, stated: Stated) -> None:
        self._terms, self._edges, self._same_as = stated.terms, stated.edges, stated.find(SAME_AS)
        self._pairs = stated.pairs(SAME_AS)
        self._aliases, self._chosen = self._groups() if len(self._pairs[0]) else (NO_IDS, NO_IDS)
        self._by_group = np.argsort(self._chosen, kind="stable")
        self._group_of = self._chosen[self._by_group]
        self.arc = cache(self._arc)

    def __bool__(self) -> bool:
        """Whether anything has an alias."""
        return bool(len(self._aliases))

    def has_aliases(self, nodes: Ids) -> Mask:
        return among(nodes, self._aliases)

    def chosen(self, nodes: Ids) -> Ids:
        """The alias that stands for each node."""
        if not self:
            return nodes
        index = self._aliases.searchsorted(nodes) % len(self._aliases)
        return np.where(self._aliases[index] == nodes, self._chosen[index], nodes)

    def things(self, nodes: Ids) -> Ids:
        """Sorted, distinct nodes with each group cut down to its chosen alias."""
        return distinct(self.chosen(nodes)) if self else nodes

    def aliases(self, nodes: Ids) -> Pairs:
        """(position, alias) for distinct things, each of which counts as its own alias."""
        if not self:
            return np.arange(len(nodes)), nodes
        chosen, alone = self.chosen(nodes), np.flatnonzero(~self.has_aliases(nodes))
        positions, indexes = spread(
            self._group_of.searchsorted(chosen), self._group_of.searchsorted(chosen, "right")
        )
        return np.concatenate([alone, positions]), np.concatenate(
            [nodes[alone], self._aliases[self._by_group[indexes]]]
        )

    def statements_about(self, nodes: Ids) -> list[Statement]:
        """The owl:sameAs triples in the groups of these nodes."""
        subjects, objects = self._pairs
        kept = among(self.chosen(subjects), distinct(self.chosen(nodes)))
        return [(s, self._same_as, o) for s, o in np.column_stack([subjects, objects])[kept].tolist()]

    def statements(self, link: Link) -> list[Statement]:
        """The stated triple behind a link, then the owl:sameAs triples that join it to the link's ends."""
        subject, object = (link.end, link.start) if link.arc.inverse else (link.start, link.end)
        predicate = link.arc.predicate
        if not link.arc.merged or self._edges.has(subject, predicate, object):
            return [(subject, predicate, object)]
        subjects = self.aliases(np.array([subject]))[1]
        positions, objects = self._edges.follow(subjects, predicate)
        found = int(np.argmax(self.chosen(objects) == object))
        s, o = int(subjects[positions[found]]), int(objects[found])
        return [(s, predicate, o), *self.why_same(s, subject), *self.why_same(o, object)]

    def why_same(self, alias: int, other: int) -> list[Statement]:
        way = self._renaming.way(alias, np.array([other])) if alias != other else None
        return [triple for link in way.links for triple in self.statements(link)] if way else []

    @cached_property
    def _renaming(self) -> Repeat:
        arc = Arc(self._edges, self._same_as)
        return Repeat(Either((arc, arc.converse())))

    def _arc(self, predicate: int) -> Arc:
        if not self or not self.has_aliases(np.concatenate(ends := self._edges.pairs(predicate))).any():
            return Arc(self._edges, predicate)
        rows = np.column_stack(np.broadcast_arrays(self.chosen(ends[0]), predicate, self.chosen(ends[1])))
        return Arc(Adjacency.of(rows), predicate, merged=True)

    def _groups(self) -> Pairs:
        """The sorted aliases, and the one chosen for each: the first IRI, preferring those with facts."""
        aliases, index = np.unique(np.concatenate(self._pairs), return_inverse=True)
        links = coo_array((np.ones(len(index) // 2), np.split(index, 2)), shape=(len(aliases),) * 2)
        count, group = connected_components(links, directed=False)
        positions, predicates = self._edges.roles_at(aliases)
        bare = np.bincount(positions[predicates != self._same_as], minlength=len(aliases)) == 0
        iris = np.flatnonzero(~self._terms.is_blank(aliases) & ~self._terms.is_literal(aliases))
        keys = zip(
            bare[iris].tolist(), map(self._terms.value, aliases[iris].tolist()), iris.tolist(), strict=True
        )
        ranked = np.array([position for *_, position in sorted(keys)], dtype=np.int64)
        groups, first = np.unique(group[ranked], return_index=True)
        chosen = np.full(count, -1)
        chosen[groups] = aliases[ranked[first]]
        named = chosen[group] >= 0  # a query could not single out one of several blank nodes
        return aliases[named], chosen[group][named]
