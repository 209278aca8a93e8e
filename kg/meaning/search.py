"""Breadth-first search over successor lists. Its cost follows what it visits, however deep that lies."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def discover(
    starts: Iterable[Node], successors: Mapping[Node, Iterable[Node]]
) -> Iterator[tuple[Node, Node]]:
    """(node, the node before it) for everything one or more steps from `starts`, nearest first."""
    waiting, seen = list(starts), set[Node]()
    for node in waiting:
        for successor in successors.get(node, ()):
            if successor not in seen:
                seen.add(successor)
                waiting.append(successor)
                yield successor, node


def trail(start: Node, end: Node, before: Mapping[Node, Node]) -> list[tuple[Node, Node]]:
    """The steps by which `discover` came from `start` to `end`."""
    steps = [(before[end], end)]
    while (node := steps[-1][0]) != start:
        steps.append((before[node], node))
    return steps[::-1]
