"""V* in floats, with a proof of its error.

Let V be what policy iteration found for the proper policy π, and let W ≥ 0 be a margin.

- If c + P(V + W) ≤ V + W on π's choices, then V* ≤ V^π ≤ V + W.
- If c + P(V − W) ≥ V − W on every choice, then V − W is under the value of every proper policy, and so of V*.

Both are checked with their roundoff. W must fall along every choice that ties, which it cannot do around a
loop. So each loop that costs nothing becomes one node first: its states have the same V*.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from levis.arrays import Booleans, Floats, Integers
from levis.models.instance import Instance
from levis.models.optimal.policy_iteration import EPSILON, ChoiceMatrix, best_policy, starting_policy
from levis.models.optimal.solution import Solution, make_solution
from levis.models.reachability import Graph
from levis.tolerances import LEAST_STEP_ERROR, SIMPLE_FRACTION_ULPS, TIED_STEPS


@dataclass(frozen=True, eq=False)
class Attempt:
    policy: Integers  # proper, whatever else failed
    solution: Solution | None = None  # None unless its error is proved to be small
    ties_are_settled: bool = False  # else T* counts an action as optimal that may only be within the error


@dataclass(frozen=True, eq=False)
class _Optimum:
    """The optimum over some pairs of an instance. The first three are by state, and the others [s][a]."""

    values: Floats
    error: float  # relative; infinite if nothing could be proved
    chosen: Booleans
    may_be_optimal: Booleans
    excess: Floats  # bounds Q* − V* from above


@np.errstate(all="ignore")  # what overflows proves nothing, and goes to rationals
def solve_in_floats(instance: Instance, costs: Floats, tolerance: float) -> Attempt:
    """Find V*, and then the least time among the actions that may be optimal, both to `tolerance`."""
    nodes, free = _without_free_loops(instance, costs)
    cheapest = _optimize(instance, costs, nodes, instance.task.available & ~free)
    proved = cheapest.error <= tolerance
    candidates = (cheapest.may_be_optimal if proved else cheapest.chosen) | free
    each_state = _numbered(np.arange(len(costs)), instance.goal_state)
    fastest = _optimize(instance, np.ones_like(costs), each_state, candidates)
    policy = fastest.chosen.argmax(axis=1)
    if not (proved and fastest.error <= tolerance):
        return Attempt(policy)
    roundoff = (2 * instance.task.support.lengths.max() + 2 * SIMPLE_FRACTION_ULPS + 4) * EPSILON
    q_values = costs + instance.expectations(cheapest.values)
    error = max(cheapest.error + float(roundoff), fastest.error)
    solution = make_solution(instance, q_values, policy, float(fastest.values.max()), error)
    # A node's only candidate is optimal. Among several, it must not matter to the time which ones are.
    several = np.bincount(nodes, cheapest.may_be_optimal.sum(axis=1))[nodes] > 1
    in_a_loop = np.bincount(nodes)[nodes] > 1
    slower = (cheapest.may_be_optimal & (fastest.excess > TIED_STEPS)).any(axis=1)
    return Attempt(policy, solution, ties_are_settled=not (several & (in_a_loop | slower)).any())


def _without_free_loops(instance: Instance, costs: Floats) -> tuple[Integers, Booleans]:
    """The node of each state, and the free pairs that stay in their node. V* = 0 at the goal's node alone."""
    graph = Graph(instance.task.support, instance.probabilities > 0, instance.goal_state)
    free = instance.task.available & (costs == 0)
    free_to_goal = graph.safe_pairs(free)
    zero_value = np.asarray(free_to_goal.any(axis=1))
    labels, looping = graph.loops(free & ~zero_value[:, None])
    labels[zero_value] = labels[instance.goal_state]
    return _numbered(labels, instance.goal_state), free_to_goal | looping


def _numbered(labels: Integers, goal_state: int) -> Integers:
    """The labels without gaps, and with 0 for the goal's."""
    return np.unique(np.where(labels == labels[goal_state], -1, labels), return_inverse=True)[1]


def _optimize(instance: Instance, costs: Floats, nodes: Integers, allowed: Booleans) -> _Optimum:
    chosen, may_be_optimal, excess = np.zeros_like(allowed), np.zeros_like(allowed), np.zeros_like(costs)
    if not nodes.any():
        return _Optimum(np.zeros(len(nodes)), 0.0, chosen, may_be_optimal, excess)
    pairs, choices = _choices(instance, nodes, allowed)
    step_costs = costs.ravel()[pairs]
    policy, values = best_policy(choices, step_costs, starting_policy(choices, step_costs))
    advantages, errors = choices.advantages(step_costs, values)
    errors += LEAST_STEP_ERROR * np.abs(values[0, choices.owners])
    margin = _margin(choices, policy, advantages, errors)
    # The 2 covers this line's own roundoff.
    uncertainty = errors + 2 * (margin[choices.owners] + choices.probabilities @ margin)
    totals = values.sum(axis=0)
    error = float((margin[1:] / totals[1:]).max()) + EPSILON if (totals[1:] > 0).all() else np.inf
    chosen.flat[pairs[policy]], may_be_optimal.flat[pairs] = True, advantages <= uncertainty
    excess.flat[pairs] = advantages + uncertainty
    return _Optimum(totals[nodes], error, chosen, may_be_optimal, excess)


def _choices(instance: Instance, nodes: Integers, allowed: Booleans) -> tuple[Integers, ChoiceMatrix]:
    """The allowed pairs off the goal's node, and the choices that they are."""
    support, possible = instance.task.support, instance.probabilities > 0
    pairs = np.flatnonzero(allowed & (nodes > 0)[:, None])
    pairs = pairs[nodes[pairs // support.actions].argsort(kind="stable")]
    # Probabilities of one node are not added up, so that a row's length counts every operation on it.
    starts = np.append(0, np.bincount(support.pairs[possible]).cumsum())
    stored = instance.probabilities[possible], nodes[support.successors[possible]], starts
    probabilities = sparse.csr_array(stored, (allowed.size, int(nodes.max()) + 1))
    return pairs, ChoiceMatrix(nodes[pairs // support.actions], probabilities[pairs])


def _margin(choices: ChoiceMatrix, policy: Integers, advantages: Floats, errors: Floats) -> Floats:
    """A W that passes both checks, or infinity. It is about the largest total error along any policy.

    The search stops once the checks have room. To go on would chase roundoff among the actions that tie.
    """
    needed = errors - advantages  # W(s) − PW must be at least this
    needed[policy] = errors[policy] + np.abs(advantages[policy])
    needed += EPSILON * np.abs(needed)  # for the roundoff of the last two lines
    wanted = needed + errors + np.maximum(needed, 0)  # with room for the roundoff in finding W
    margin = -best_policy(choices, -wanted, policy, errors / 2)[1]
    shortfalls, roundoff = choices.advantages(needed, margin)
    passed = (shortfalls + roundoff <= 0).all()
    return np.asarray(margin.sum(axis=0)) if passed else np.full(margin.shape[1], np.inf)
