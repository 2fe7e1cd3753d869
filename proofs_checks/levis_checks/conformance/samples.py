"""Seeded inputs for each part. The vectors fix the arguments below, and the strategies draw them."""

import numpy as np

from levis.arrays import Floats
from levis.models.instance import Instance
from levis_checks.conformance.parts import Inputs, as_json


def gram_matrix(
    generator: np.random.Generator, dimension: int, condition: float, least: float = 1.0
) -> Floats:
    """A symmetric matrix with random axes, and eigenvalues from `least` to `condition` times that."""
    axes, _ = np.linalg.qr(generator.normal(size=(dimension, dimension)))
    gram = (axes * least * np.geomspace(1.0, condition, dimension)) @ axes.T
    return np.asarray((gram + gram.T) / 2)


def home_inputs(
    seed: int,
    *,
    t: int,
    levels: int,
    dimension: int,
    least: float,
    condition: float,
    radius: float,
    size: float = 1.0,
) -> Inputs:
    """Features of about `size`, and a Σ that has grown a little past Σ̂."""
    generator = np.random.default_rng(seed)
    planned = np.array([gram_matrix(generator, dimension, condition, least) for _ in range(levels)])
    growth = np.linalg.cholesky(planned) @ generator.uniform(-1, 1, (levels, dimension, 1)) / dimension**0.5
    return as_json(
        t=t,
        features=size * generator.uniform(0, 1, (levels, dimension)),
        estimates=generator.uniform(-1, 2, (levels, dimension)) / dimension,
        grams=planned + growth @ growth.mT,
        planned_grams=planned,
        radius=radius,
    )


def regression_inputs(seed: int, *, steps: int, levels: int, dimension: int, regularization: float) -> Inputs:
    generator = np.random.default_rng(seed)
    return as_json(
        regularization=regularization,
        features=generator.uniform(-1, 1, (steps, levels, dimension)),
        targets=generator.uniform(0, 1, (steps, levels)),
        weights=10 ** generator.uniform(-2, 0.5, (steps, levels)),
    )


def empirical_inputs(
    seed: int, *, steps: int, levels: int, dimension: int, weight: float, **given: float
) -> Inputs:
    """Draws from a mixture of kernels on four values of U, with w² near `weight` at level 0."""
    generator = np.random.default_rng(seed)
    theta, kernels = (
        generator.dirichlet(np.ones(dimension)),
        generator.dirichlet(np.full(4, 0.3), (steps, dimension)),
    )
    widths = generator.uniform(0, 1, (steps, 1, 1))  # each bound on E[y²] decides at one end of this range
    powers = (0.6 + widths * generator.uniform(-0.6, 0.4, (steps, 1, 4))) ** (2 ** np.arange(levels)[:, None])
    successors = generator.multinomial(1, theta @ kernels).argmax(axis=1)
    return as_json(
        features=powers @ kernels.mT,
        targets=powers[np.arange(steps), :, successors],
        weights=weight * generator.uniform(0.5, 2, (steps, levels)) * 3 ** np.arange(levels),
        tops=np.maximum(powers.max(axis=2), 0.9),
        **given,
    )


def region_inputs(seed: int, instance: Instance, *, condition: float, width: float, miss: float) -> Inputs:
    """An ellipsoid whose longest axis is `width`, and whose center is `miss` radii from θ*."""
    generator, dimension = np.random.default_rng(seed), len(instance.theta)
    gram, direction = gram_matrix(generator, dimension, condition), generator.normal(size=dimension)
    offset = np.linalg.solve(np.linalg.cholesky(gram).T, direction / np.linalg.norm(direction))
    center = instance.theta + miss * width * offset
    return as_json(
        features=instance.features, goal_state=instance.goal_state, gram=gram, center=center, radius=width
    )


def minimum_inputs(seed: int, instance: Instance, **shape: float) -> Inputs:
    """Objectives of every kind: random, tiny, huge, normal to a facet, constant on 𝓑, a φ_V, and zero."""
    generator, start = np.random.default_rng([seed, 1]), instance.features[instance.initial_state]
    random = generator.normal(size=(3, len(instance.theta))) * [[1.0], [1e-12], [1e9]]
    values = generator.uniform(size=len(instance.costs))
    objectives = np.vstack([random, start[0, 0], start[0].sum(axis=0), values @ start[-1], 0 * random[0]])
    return region_inputs(seed, instance, **shape) | as_json(objectives=objectives)


def devi_inputs(seed: int, instance: Instance, *, t: int, **shape: float) -> Inputs:
    return region_inputs(seed, instance, **shape) | as_json(t=t, costs=instance.costs)
