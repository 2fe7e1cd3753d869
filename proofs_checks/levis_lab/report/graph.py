"""The proof as a layered graph, with each result below all that it depends on.

An arrow that a chain of others implies is left out. One that spans several rows gets a slot in each, so that
it passes between the boxes, and the rows are ordered to leave few crossings.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import combinations, pairwise
from statistics import mean

from levis_checks.register import ENTRIES, PaperResult

NODE_WIDTH, NODE_HEIGHT, ROW_HEIGHT = 184, 38, 74
GAP = 14  # between neighbours in a row
WIDEST_ROW = 5  # boxes
ORDERING_ROUNDS = 24

Slot = str | tuple[str, str, int]  # a result, or an arrow's passage through a row
Link = tuple[Slot, Slot]


@dataclass(frozen=True)
class Node:
    id: str
    x: float  # of the center
    y: float  # of the top


@dataclass(frozen=True)
class Layout:
    nodes: list[Node]
    edges: list[list[Node]]  # from a premise, through the rows between, to what uses it
    width: float
    height: float
    crossings: int


def lay_out(claims: Iterable[str], entries: Mapping[str, PaperResult] = ENTRIES) -> Layout:
    """The graph of `claims` and of everything that they depend on."""
    premises = _direct_premises(claims, entries)
    rows = _rows(premises)
    depths = {slot: depth for depth, row in enumerate(rows) for slot in row}
    arrows: list[list[Slot]] = []
    for user, used in [(id, premise) for id, its in premises.items() for premise in its]:
        between = range(depths[used] + 1, depths[user])
        arrows.append([used, *((used, user, depth) for depth in between), user])
        for depth in between:
            rows[depth].append((used, user, depth))
    links = [link for arrow in arrows for link in pairwise(arrow)]
    rows = _ordered(rows, links)
    width = max((sum(map(_room, row)) for row in rows), default=0)
    nodes = {
        slot: node for depth, row in enumerate(rows) for slot, node in _spread(row, depth, width).items()
    }
    return Layout(
        nodes=[node for slot, node in nodes.items() if isinstance(slot, str)],
        edges=[[nodes[slot] for slot in arrow] for arrow in arrows],
        width=width,
        height=(len(rows) - 1) * ROW_HEIGHT + NODE_HEIGHT + 4,
        crossings=_crossings(rows, links),
    )


def _direct_premises(claims: Iterable[str], entries: Mapping[str, PaperResult]) -> dict[str, list[str]]:
    """For each result that is drawn, after its premises: those that it does not already have by another."""
    ancestors: dict[str, set[str]] = {}
    direct = {}
    for id in TopologicalSorter({id: entry.depends_on for id, entry in entries.items()}).static_order():
        implied = {ancestor for used in entries[id].depends_on for ancestor in ancestors[used]}
        ancestors[id] = implied | set(entries[id].depends_on)
        direct[id] = [used for used in entries[id].depends_on if used not in implied]
    drawn = {each for claim in claims for each in (claim, *ancestors[claim])}
    return {id: premises for id, premises in direct.items() if id in drawn}


def _rows(premises: dict[str, list[str]]) -> list[list[Slot]]:
    """From the bottom up, each result goes in the lowest row with room that is above all its users."""
    lowest = dict.fromkeys(premises, 0)
    rows: list[list[Slot]] = [[] for _ in premises]
    for id in reversed(premises):
        height = next(h for h in range(lowest[id], len(rows)) if len(rows[h]) < WIDEST_ROW)
        rows[height].append(id)
        lowest |= {used: max(lowest[used], height + 1) for used in premises[id]}
    return [row for row in reversed(rows) if row]


def _ordered(rows: list[list[Slot]], links: list[Link]) -> list[list[Slot]]:
    """Sort each row by where its neighbours are, downward and upward in turn, and keep the best order."""
    tried = [rows]
    for turn in range(ORDERING_ROUNDS):
        rows, pulls = [list(row) for row in rows], [link[::-1] for link in links] if turn % 2 else links
        for row in rows[::-1] if turn % 2 else rows:
            places = {slot: (i + 0.5) / len(each) for each in rows for i, slot in enumerate(each)}
            row.sort(key=lambda slot: mean([places[a] for a, b in pulls if b == slot] or [places[slot]]))
        tried.append(rows)
    return min(tried, key=lambda order: _crossings(order, links))


def _crossings(rows: list[list[Slot]], links: list[Link]) -> int:
    places = {slot: (depth, i) for depth, row in enumerate(rows) for i, slot in enumerate(row)}
    ends = sorted((places[top], places[bottom]) for top, bottom in links)
    return sum(a[0] == c[0] and a < c and b > d for (a, b), (c, d) in combinations(ends, 2))


def _room(slot: Slot) -> float:
    return GAP + (NODE_WIDTH if isinstance(slot, str) else 0)


def _spread(row: list[Slot], depth: int, width: float) -> dict[Slot, Node]:
    spare, left, nodes = (width - sum(map(_room, row))) / (len(row) + 1), 0.0, {}
    for slot in row:
        nodes[slot] = Node(str(slot), left + spare + _room(slot) / 2, depth * ROW_HEIGHT + 2)
        left += spare + _room(slot)
    return nodes
