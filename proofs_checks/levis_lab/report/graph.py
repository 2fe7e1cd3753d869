"""The proof as a graph, with each result in a row below all that it depends on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from statistics import mean

from levis_checks.register import ENTRIES, Entry

NODE_WIDTH, NODE_HEIGHT, COLUMN_WIDTH, ROW_HEIGHT = 184, 38, 196, 62
WIDEST_ROW = 6


@dataclass(frozen=True)
class Node:
    id: str
    x: float  # of the center
    y: float  # of the top


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[tuple[Node, Node]]  # from a premise to what uses it
    width: float
    height: float


def lay_out(claims: Iterable[str], entries: Mapping[str, Entry] = ENTRIES) -> Graph:
    """The graph of `claims` and of everything that they depend on."""
    rows = _rows(claims, entries)
    width = COLUMN_WIDTH * max(map(len, rows), default=0)
    nodes: dict[str, Node] = {}
    for depth, row in enumerate(rows):
        row.sort(key=lambda id: mean([nodes[used].x for used in entries[id].depends_on] or [width / 2]))
        for place, id in enumerate(row):
            stagger = (
                (depth % 2 - 0.5) * (width / len(row) - COLUMN_WIDTH) / 3
            )  # or long edges hide behind nodes
            nodes[id] = Node(id, width * (place + 0.5) / len(row) + stagger, depth * ROW_HEIGHT + 2)
    edges = [(nodes[used], node) for id, node in nodes.items() for used in entries[id].depends_on]
    return Graph(list(nodes.values()), edges, width, len(rows) * ROW_HEIGHT - ROW_HEIGHT + NODE_HEIGHT + 4)


def _rows(claims: Iterable[str], entries: Mapping[str, Entry]) -> list[list[str]]:
    """From the bottom up, each result goes in the lowest row with room that is above all its users."""
    order = TopologicalSorter({id: entry.depends_on for id, entry in entries.items()}).static_order()
    lowest = dict.fromkeys(claims, 0)
    rows: list[list[str]] = [[] for _ in entries]
    for id in reversed(list(order)):
        if id in lowest:
            height = next(h for h in range(lowest[id], len(rows)) if len(rows[h]) < WIDEST_ROW)
            rows[height].append(id)
            lowest |= {used: max(lowest.get(used, 0), height + 1) for used in entries[id].depends_on}
    return [row for row in reversed(rows) if row]
