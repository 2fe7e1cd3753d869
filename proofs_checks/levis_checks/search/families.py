"""The kinds of model that a search starts from. Each function draws kernels, as [kernel][s][a][s′]."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from levis.arrays import Floats
from levis_checks.search.chance import Range, happens, pick
from levis_checks.search.mixtures import Mixture, normalized
from levis_checks.search.models import COSTS, Model, TwoState

Shape = tuple[int, int, int]  # kernels, states off the goal, and actions


def dense(generator: Generator, shape: Shape) -> Floats:
    """Any state may follow any other."""
    kernels = generator.dirichlet(np.full(shape[1] + 1, 0.5), shape)
    kernels[..., -1] = (kernels[..., -1] + 0.05) * Range(0.05, 2.0).draw(generator)
    return kernels


def deterministic(generator: Generator, shape: Shape) -> Floats:
    """All the chance is in θ*. In the first kernel, action 0 moves on."""
    successors = generator.integers(shape[1] + 1, size=shape)
    successors[0, :, 0] = np.arange(shape[1]) + 1
    return np.eye(shape[1] + 1)[successors]


def chain(generator: Generator, shape: Shape) -> Floats:
    """Each action moves on, or else stays, slips back or returns to the start."""
    states, places = np.arange(shape[1]), np.eye(shape[1] + 1)
    setback = pick(generator, [states, np.maximum(states - 1, 0), 0 * states])
    onward = generator.uniform(pick(generator, [0.05, 0.5]), 1.0, (*shape, 1))
    return np.asarray(onward * places[states + 1, None] + (1 - onward) * places[setback, None])


def rare_jumps(generator: Generator, shape: Shape) -> Floats:
    """Nearly deterministic, with a small chance of landing anywhere. Some states are hard to leave."""
    usual, places = deterministic(generator, shape), np.eye(shape[1] + 1)
    if happens(generator, 0.5):
        usual[:] = usual[0]
    if happens(generator, 0.5):  # the start leads to the goal, and the last state is a slow way there
        usual[:, -1] = places[-2] + Range(0.02, 1.0).draw(generator) * places[-1]
        usual[:, 0] = places[-1]
    rarity = Range(1e-4, 0.05).draw(generator) * generator.uniform(0.1, 1.0, (*shape, 1))
    return np.asarray(usual + rarity * places[generator.integers(shape[1] + 1, size=shape)])


FAMILIES: dict[str, Callable[[Generator, Shape], Floats]] = {
    "dense mixture": dense,
    "deterministic kernels": deterministic,
    "sparse chain": chain,
    "rare jumps": rare_jumps,
}


def draw_model(generator: Generator) -> Model:
    if happens(generator, 0.25):
        return TwoState.draw(generator)
    family, d = pick(generator, list(FAMILIES)), pick(generator, [1, 2, 2, 2, 3, 3, 4, 6])
    states, actions = pick(generator, [1, 2, 2, 3, 3, 4, 6]), pick(generator, [1, 2, 2, 3])
    weights = generator.dirichlet(np.full(d, pick(generator, [0.3, 1.0, 5.0])))
    if happens(generator, 0.15):  # θ* on the edge of 𝓑
        weights[-1] = 0.0
    weights[0] += 0.02  # the first kernel leads to the goal
    return Mixture(
        family=family,
        kernels=normalized(FAMILIES[family](generator, (d, states, actions))),
        weights=normalized(weights),
        costs=_draw_costs(generator, states, actions),
    )


def coin(chance: float) -> Mixture:
    """One state and one action, which reaches the goal with that chance."""
    kernels = normalized(np.array([[[[1 - chance, chance]]]]))
    return Mixture(family="coin", kernels=kernels, weights=np.ones(1), costs=np.ones((1, 1)))


def _draw_costs(generator: Generator, states: int, actions: int) -> Floats:
    """Equal, of mixed sizes or all small, and sometimes with some that are tiny or 0."""
    costs = pick(generator, [Range(1.0, 1.0), Range(0.1, 1.0), COSTS, Range(0.01, 0.1)], [3, 3, 2, 1])
    drawn = np.array([[costs.draw(generator) for _ in range(actions)] for _ in range(states)])
    share, least = pick(generator, [(0.0, 0.0), (0.4, 0.01), (0.4, 0.0)], [4, 1, 1])
    return np.where(generator.random(drawn.shape) < share, least, drawn)
