"""A case of `levis conform`, and the suite `core`: small dense models that take every branch between them.

A port draws its own path, so each case takes its branches on nearly every path, not a lucky one.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from levis.arrays import Floats
from levis.files import convert, located, parse, read_bytes
from levis.models.families.two_state import two_state
from levis.models.instance import Instance
from levis.models.readers.arrays import from_kernels
from levis.runs.experiment import Experiment
from levis.runs.trace import header_from_json, header_to_json
from levis.validation import require_integer

LARGEST_SEED = 2**31 - 1  # it fits any language's integer


class RequestRecord(msgspec.Struct):
    """What a request has besides a header."""

    episodes: int
    seed: int
    max_steps: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Case:
    name: str
    about: str
    experiment: Experiment
    written: dict[str, Any] | None = None  # the instance as a port gets it, if not as levis writes it

    def request(self) -> dict[str, Any]:
        """The line that a port reads."""
        run, header = self.experiment, header_to_json(self.experiment)
        ends = msgspec.structs.asdict(RequestRecord(run.episodes, run.seed, run.step_cap))
        return header | {"instance": self.written or header["instance"]} | ends

    def changed(self, **settings: Any) -> Self:
        return replace(self, experiment=replace(self.experiment, **settings))

    def reseeded(self, shift: int) -> Self:
        return self.changed(seed=(self.experiment.seed + shift) % (LARGEST_SEED + 1))


def read_case(path: Path) -> Case:
    """The case whose `request` is in the file."""
    with located(path):
        value = parse(read_bytes(path))
        experiment, ends = header_from_json(value), convert(value, RequestRecord)
        require_integer("seed", ends.seed, 0, LARGEST_SEED)
        case = Case(name="request", about=str(path), experiment=experiment, written=value["instance"])
        return case.changed(**msgspec.structs.asdict(ends))


@cache
def default_cases() -> tuple[Case, ...]:
    """The quickest to fail, and the easiest to read, come first."""
    cases = (
        case_of(
            "two-state", "the paper's example, ended by its episodes", two_state(d=3), 600, 2e-4, episodes=100
        ),
        case_of(
            "mixture", "the goal is not the last state, and costs differ", _rooms(), 2000, 1e-4, levels=4
        ),
        case_of(
            "weak-prior",
            "γ²·u decides weights, and estimated means fall under 0",
            two_state(d=3, value=10.0, gap=0.5),
            150,
            0.0,
            regularization=0.002,
            levels=3,
        ),
        case_of(
            "strong-prior",
            "√λ·S_θ decides the radius, and the goal's row bounds 𝓑",
            _rescaled(_with_trapdoor(_rooms()), 0.25),
            300,
            1e-3,
            regularization=0.5,
            failure_probability=0.2,
            levels=2,
        ),
        case_of(
            "empty-set",
            "the ellipsoid misses the equalities, then the facets, and then grows into 𝓑",
            _exits([[1.0, -2.0], [0.5, -0.9], [-0.5, 1.6]], [2.5, 1.0], [1.0, 1.0, 1.0]),
            600,
            0.01,
            regularization=40.0,
            theta_bound=0.0,
            levels=3,
        ),
        case_of(
            "lost-truth",
            "the ellipsoid has lost θ*, so V passes B",
            _exits([[0.02, 0.1], [0.01, 0.15], [-0.004, 0.1]], [20.0, 1.0], [1.0, 0.9, 0.4]),
            300,
            1e-4,
            theta_bound=0.0,
            levels=3,
        ),
        case_of("zero-costs", "ρ-LEVIS++, with a dozen levels", _rooms(free=True), 400, 1e-4, levels=12),
        case_of(
            "cheap-steps",
            "DEVI stops at Q = c, so ties are exact, and 1/t decides weights",
            _near_ties(),
            600,
            1e-4,
            levels=3,
        ),
        case_of(
            "ties", "at the paper's radius all actions tie, though Q* differs", _doors(), 6000, 1.0, levels=2
        ),
        case_of(
            "grazing",
            "the ellipsoid misses 𝓑 at t = 1, and just meets it at t = 2, which is under d",
            two_state(d=5),
            8,
            0.0222,
            regularization=400.0,
            theta_bound=0.0,
            levels=2,
        ),
        case_of(
            "corridor",
            "γ²·u decides a weight between plans",
            _corridor(),
            800,
            0.0,
            regularization=1.0,
            levels=2,
        ),
        case_of("many-actions", "16 actions, and d = 5", two_state(d=5), 60, 1e-3),
        case_of(
            "high-levels", "only the highest levels learn", _leaves(), 200, 1.0, levels=11, regularization=1.0
        ),
        case_of(
            "many-sweeps",
            "DEVI needs thousands of sweeps",
            _slow(),
            1024,
            1.0,
            levels=1,
            regularization=400.0,
        ),
        case_of("overshoot", "estimated means pass 1", _detour(), 300, 1.0, regularization=0.02, levels=2),
        case_of(
            "long", "t⁴ overflows 64 bits, and slightly wrong chances show", loop(), 132_000, 1e-3, levels=2
        ),
    )
    return tuple(case.reseeded(number) for number, case in enumerate(cases, 1))


def case_of(
    name: str,
    about: str,
    instance: Instance,
    steps: int,
    radius: float | str,
    episodes: int = 0,
    **given: Any,
) -> Case:
    experiment = Experiment.of(instance, episodes or steps, radius=radius, max_steps=steps, **given)
    return Case(name=name, about=about, experiment=experiment)


def _exits(exit_features: list[list[float]], theta: list[float], costs: list[float]) -> Instance:
    """Two states. Action a exits with probability ⟨exit_features[a], θ⟩, and the last entry of θ is 1."""
    exits, one = np.array(exit_features), np.eye(len(theta))[-1]
    features = [np.stack([one - exits, exits], axis=1), [[0 * one, one]] * len(exits)]
    return Instance(
        features=features,
        theta=theta,
        costs=[costs, [0.0] * len(costs)],
        initial_state=0,
        goal_state=1,
        exact=True,
    )


def moves(
    targets: list[list[list[int]]], weights: list[float], costs: Any, start: int, goal: int
) -> Instance:
    """A mixture of deterministic kernels: kernel i leads from s by a to targets[s][a][i]."""
    kernels = np.eye(len(targets))[np.array(targets)].transpose(2, 0, 1, 3)
    return from_kernels(kernels, weights, costs, initial_state=start, goal_state=goal, axes="SAS,SA")


def _near_ties() -> Instance:
    """Three actions tie, one of them within 1e-9. The others miss by more than either preset allows."""
    exit_features = [[slope, 0.01] for slope in (0.01, 0.0, -0.01, 0.005, -0.005)]
    return _exits(exit_features, [0.5, 1.0], [0.003 + extra for extra in (0.0, 0.0, 1e-10, 5e-7, 2e-4)])


def _rooms(*, free: bool = False) -> Instance:
    targets = [
        [[1, 3, 0], [3, 1, 2], [0, 2, 1]],
        [[1, 1, 1]] * 3,
        [[0, 3, 2], [3, 2, 0], [2, 0, 1]],
        [[2, 1, 3], [0, 3, 1], [3, 0, 0]],
    ]
    costs = np.array([[0.9, 0.45, 0.3], [0.0] * 3, [0.35, 0.2, 0.7], [0.8, 0.55, 0.15]])
    return moves(targets, [0.5, 0.3, 0.2], costs * (costs > 0.25) if free else costs, start=2, goal=1)


def _doors() -> Instance:
    """Each action has a kernel under which it reaches the goal. Otherwise it leads to a slow state."""
    targets = [
        [[2, 1, 1, 0], [1, 2, 1, 1], [1, 1, 2, 0]],
        [[1, 1, 1, 2], [1, 0, 1, 2], [1, 1, 0, 2]],
        [[2] * 4] * 3,
    ]
    return moves(targets, [0.15, 0.2, 0.6, 0.05], [[1.0] * 3, [1.0] * 3, [0.0] * 3], start=0, goal=2)


def loop(weight: float = 0.7) -> Instance:
    """Each state teaches another entry of θ, so Σ stays well conditioned however long the run."""
    targets = [[[1, 2], [0, 2]], [[2, 0], [2, 1]], [[2, 2], [2, 2]]]
    return moves(targets, [weight, 1 - weight], [[1.0, 0.9], [0.8, 1.0], [0.0, 0.0]], start=0, goal=2)


def _corridor() -> Instance:
    """Five states in a row. The third hints at the chance of an early exit, and the fourth has that exit."""
    features = np.zeros((6, 2, 6, 2))
    for state, leak in enumerate((0.0, 0.0, 2.0, 50.0, 0.0, 0.0)):
        features[state, :, min(state + 1, 5)] += -leak, 1.0
        features[state, :, 5] += leak, 0.0
    costs = np.outer([1.0] * 5 + [0.0], np.ones(2))
    return Instance(
        features=features, theta=[0.01, 1.0], costs=costs, initial_state=0, goal_state=5, exact=True
    )


def _detour() -> Instance:
    """From the start, some actions are sure to meet a state whose value is nearly B, and some never do."""
    one, signs = np.eye(4)[-1], np.array(list(product((1.0, -1.0), repeat=3)))
    exit_features, features = (
        np.column_stack([signs, np.full(len(signs), 0.5)]),
        np.zeros((3, len(signs), 3, 4)),
    )
    features[0, :, 1], features[0, :, 2], features[1:, :, 2] = exit_features, one - exit_features, one
    costs = np.outer([0.25, 1.0, 0.0], np.ones(len(signs)))
    return Instance(
        features=features,
        theta=[0.25, -0.25, 0.0, 1.0],
        costs=costs,
        initial_state=0,
        goal_state=2,
        exact=True,
    )


def _leaves() -> Instance:
    """Two last states cost 1 and nearly 1, so only high powers of U tell which of them a step led to."""
    features = np.zeros((4, 2, 4, 2))
    features[0, :, 1:] = [[0.5, 0], [-0.5, 0.5], [0, 0.5]], [[-0.5, 0.5], [0.5, 0], [0, 0.5]]
    features[1:, :, 3, 1] = 1.0
    costs = np.outer([0.25, 1.0, 1 - 2**-8, 0.0], np.ones(2))
    return Instance(
        features=features, theta=[0.5, 1.0], costs=costs, initial_state=0, goal_state=3, exact=True
    )


def _slow() -> Instance:
    """The start exits once in a thousand steps. A state that is never visited keeps θ from promising more."""
    features = np.zeros((3, 2, 3, 2))
    start = [[2**-12, 2**-10], [-(2**-12), 2**-10]]
    for state, exits in enumerate(np.array([start, [[0.5, 0.5]] * 2, [[0, 1]] * 2])):
        features[state, :, state] = np.subtract([0, 1], exits)
        features[state, :, 2] += exits
    costs = np.outer([1.0, 1.0, 0.0], np.ones(2))
    return Instance(
        features=features, theta=[0.5, 1.0], costs=costs, initial_state=0, goal_state=2, exact=True
    )


def _with_trapdoor(instance: Instance) -> Instance:
    """One more kernel leads straight to the goal. It also leaves the goal, which alone keeps it out of 𝓑."""
    trapdoor, goal = np.zeros((*instance.features.shape[:3], 1)), instance.goal_state
    trapdoor[:, :, goal] = 1.0
    trapdoor[goal] = np.roll(trapdoor[goal], 1, axis=1)
    return _refitted(
        instance, np.concatenate([instance.features, trapdoor], axis=3), np.append(instance.theta, 0.0)
    )


def _rescaled(instance: Instance, factor: float) -> Instance:
    return _refitted(instance, instance.features * factor, instance.theta / factor)


def _refitted(instance: Instance, features: Floats, theta: Floats) -> Instance:
    start, goal = instance.initial_state, instance.goal_state
    return Instance(
        features=features, theta=theta, costs=instance.costs, initial_state=start, goal_state=goal, exact=True
    )
