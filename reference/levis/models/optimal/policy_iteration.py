"""Policy iteration in floats. It only proposes values: `error_bound` proves them.

A choice is one action's row of probabilities. Node 0 is the goal, which has no choices and the value 0.
A policy names one choice for each other node. Values are kept as a sum of two floats, as [2][node].
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from levis.arrays import Booleans, Floats, Integers
from levis.tolerances import KRYLOV_RESIDUAL, SIMPLE_FRACTION_ULPS

EPSILON, TINY = float(np.finfo(float).eps), float(np.finfo(float).tiny)
REFINEMENTS = 8  # at most; each gains as many digits as the first solve had
LOOK_AHEAD = 30  # sweeps between two evaluations, which carry a gain that many steps
LONGEST_TIME = 1e12  # expected steps; a solve then keeps four digits, which is enough to refine
ROUNDS = 300  # evaluations; a search that is cut short is caught by the bound
FACTORED_AT_ONCE = 500  # unknowns; even a full factor is quick
ITERATIONS = 500  # of BiCGSTAB
HUB_DEGREE = 100  # a node with more neighbours, such as a state to restart from, is a hub
WIDEST_ENVELOPE = 4  # times the root of the unknowns; that of a square grid is under 1

Solve = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class ChoiceMatrix:
    owners: Integers  # the node of each choice, in rising order
    probabilities: "sparse.csr_array[np.float64]"  # [choice][node]

    @cached_property
    def rows(self) -> Integers:
        """The choice of each stored probability."""
        return np.repeat(np.arange(len(self.owners)), np.diff(self.probabilities.indptr))

    def only(self, kept: Integers) -> "ChoiceMatrix":
        return ChoiceMatrix(self.owners[kept], self.probabilities[kept])

    def least(self, scores: Floats) -> Integers:
        """For each node, its first choice of least score."""
        firsts = np.flatnonzero(np.diff(self.owners, prepend=0))
        at_least = scores <= np.fmin.reduceat(scores, firsts)[self.owners - 1]
        return np.minimum.reduceat(np.where(at_least, np.arange(len(scores)), len(scores) - 1), firsts)

    def advantages(self, costs: Floats, values: Floats) -> tuple[Floats, Floats]:
        """c + PV − V(s) for each choice, and a bound on the error of that.

        It is summed as c + Σ P(s′)·(V(s′) − V(s)), so the error follows the differences and not V. The bound
        covers roundoff, and reading c and P as `rational` does: as simple fractions, in rows that sum to 1.
        """
        ends, origins = self.probabilities.indices, self.owners[self.rows]
        terms = [self.probabilities.data * (part[ends] - part[origins]) for part in values]
        firsts, lengths = self.probabilities.indptr[:-1], np.diff(self.probabilities.indptr)
        sizes = np.abs(costs) + np.add.reduceat(sum(map(np.abs, terms)), firsts)
        underflow = TINY * np.logical_or.reduceat(ends != origins, firsts)
        errors = (2 * lengths + 2 * SIMPLE_FRACTION_ULPS + 4) * EPSILON * sizes + underflow
        return costs + np.add.reduceat(sum(terms), firsts), errors


def evaluate(chosen: ChoiceMatrix, costs: Floats) -> Floats:
    """The values of a policy, whose choices are `chosen`. They are NaN if floats find no solution."""
    moves = chosen.probabilities.copy()
    moves.data[moves.indices == chosen.owners[chosen.rows]] = 0.0  # 1 − P(s|s) is summed, not subtracted
    solve = _linear_solver(sparse.csr_array(sparse.diags_array(moves.sum(axis=1)) - moves[:, 1:]))
    values = np.zeros((2, len(costs) + 1))
    values[0, 1:] = solve(costs)
    for _ in range(REFINEMENTS):
        residuals, errors = chosen.advantages(costs, values)
        if (np.abs(residuals) <= errors).all():
            break
        values[1, 1:] += solve(residuals)
        total = values.sum(axis=0)
        values = np.array([total, values[1] - (total - values[0])])
    return values


def starting_policy(choices: ChoiceMatrix, costs: Floats) -> Integers:
    """A proper policy that floats can evaluate, if one is found.

    Shortest paths may take too long for that, as on a wide lake whose holes lead back to the start. They are
    then sped up in a copy of the problem in which every step may end the episode.
    """
    policy, steps = _shortest_paths(choices, costs), np.ones(len(costs))
    times = evaluate(choices.only(policy), steps[policy])[0, 1:]
    if ((times > 0) & (times < LONGEST_TIME)).all():
        return policy
    to_goal = np.arange(len(steps)), np.zeros(len(steps), int)
    ending = sparse.csr_array((steps / LONGEST_TIME, to_goal), choices.probabilities.shape)
    faster = best_policy(ChoiceMatrix(choices.owners, choices.probabilities + ending), steps, policy)[0]
    return np.where(_reaches_goal(choices.only(faster)), faster, policy)


def _shortest_paths(choices: ChoiceMatrix, costs: Floats) -> Integers:
    """A proper policy. It follows shortest paths, on which a transition is the longer the rarer it is."""
    nodes, ends = choices.probabilities.shape[1], choices.probabilities.indices
    origins, rarity = choices.owners[choices.rows], -np.log(choices.probabilities.data.clip(max=1))
    lengths = costs[choices.rows] / (costs.max() or 1) + 1 + 10 * rarity
    order = lengths.argsort(kind="stable")
    edges = order[np.unique((origins * nodes + ends)[order], return_index=True)[1]]  # the shortest of each
    backward = sparse.csr_array((lengths[edges], (ends[edges], origins[edges])), (nodes, nodes))
    following = csgraph.dijkstra(backward, indices=[0], return_predecessors=True)[1][0]
    return np.asarray(choices.rows[edges[ends[edges] == following[origins[edges]]]])


def best_policy(
    choices: ChoiceMatrix, costs: Floats, policy: Integers, least_gain: Floats | float = 0.0
) -> tuple[Integers, Floats]:
    """Policy iteration from the proper `policy`. What it returns is proper, and comes with its values.

    It switches to a choice only if that gains more than its `least_gain`.
    """
    values = evaluate(choices.only(policy), costs[policy])
    for _ in range(ROUNDS):
        improved = _improve(choices, policy, *choices.advantages(costs, values), least_gain)
        improved = np.where(_reaches_goal(choices.only(improved)), improved, policy)
        if (improved == policy).all():
            break
        policy, values = improved, evaluate(choices.only(improved), costs[improved])
    return policy, values


def _improve(
    choices: ChoiceMatrix, policy: Integers, advantages: Floats, errors: Floats, least_gain: Floats | float
) -> Integers:
    """Switch where a gain is beyond its error. The sweeps are on V's change, which keeps small gains."""
    change = np.zeros(len(policy) + 1)
    for _ in range(LOOK_AHEAD):
        q_values = advantages + choices.probabilities @ change
        margins = errors + EPSILON * np.diff(choices.probabilities.indptr) * np.abs(change[choices.owners])
        best = choices.least(q_values + margins + least_gain)
        gains = (q_values + margins + least_gain)[best] < (q_values - margins)[policy]
        if not (gains.any() or change.any()):
            break
        policy = np.where(gains, best, policy)
        change[1:] = q_values[policy]
    return policy


def _reaches_goal(chosen: ChoiceMatrix) -> Booleans:
    nodes = chosen.probabilities.shape[1]
    ends = chosen.probabilities.indices, chosen.owners[chosen.rows]
    backward = sparse.csr_array((chosen.probabilities.data, ends), (nodes, nodes))
    return np.isin(chosen.owners, csgraph.breadth_first_order(backward, 0, return_predecessors=False))


def _linear_solver(matrix: "sparse.csr_array[np.float64]") -> Solve:
    """The function from b to x with matrix·x = b. It gives NaN if the matrix is singular in floats.

    LU is quick on grids and chains, and fills in completely on a random graph. There BiCGSTAB converges in a
    few dozen products, as it does not on grids and chains.
    """
    iterating = matrix.shape[0] > FACTORED_AT_ONCE and _fills_in(matrix)
    factored = cache(lambda: _factored(matrix))

    def solve(right: Floats) -> Floats:
        nonlocal iterating
        found = _iterated(matrix, right) if iterating else None
        iterating = found is not None
        return factored()(right) if found is None else found

    return solve


def _fills_in(matrix: "sparse.csr_array[np.float64]") -> bool:
    """Whether the envelope is wide in reverse Cuthill–McKee order, without the hubs, which LU takes last."""
    graph = sparse.csr_array(abs(matrix) + abs(matrix.T) + sparse.eye_array(matrix.shape[0]))
    kept = np.flatnonzero(np.diff(graph.indptr) <= HUB_DEGREE)
    if len(kept) < matrix.shape[0] - FACTORED_AT_ONCE:
        return True
    graph = graph[kept][:, kept]
    places = csgraph.reverse_cuthill_mckee(graph, symmetric_mode=True).argsort()
    widths = places - np.minimum.reduceat(places[graph.indices], graph.indptr[:-1])
    return bool(np.mean(widths**2.0) > WIDEST_ENVELOPE**2 * len(kept))


def _factored(matrix: "sparse.csr_array[np.float64]") -> Solve:
    try:
        return linalg.splu(matrix.tocsc()).solve
    except RuntimeError:
        return lambda right: np.full_like(right, np.nan)


def _iterated(matrix: "sparse.csr_array[np.float64]", right: Floats) -> Floats | None:
    """BiCGSTAB, or None if it fails. It is given no tiny or sparse residual, on which it breaks down."""
    diagonal = matrix.diagonal()
    size = np.abs(right / diagonal).max()
    if not 0 < size < np.inf:
        return np.asarray(right / diagonal)
    found, failed = linalg.bicgstab(
        sparse.diags_array(1 / diagonal) @ matrix,
        right / diagonal / size,
        np.random.default_rng(0).random(len(right)),
        rtol=KRYLOV_RESIDUAL,
        maxiter=ITERATIONS,
    )
    return None if failed else np.asarray(size * found)
