"""Our reconstruction of LEVIS⁺: a regression of V weighted by its variance, which one of V² estimates.

It is LEVIS++ with two levels, of which only level 0 triggers plans. It plans at the radius β(1, √d), where

    β(σ, R) = scale·(8σ·√(d·log(1 + tR²M²/(dλ))·log(4t²/δ)) + 4R·log(4t²/δ)) + √λ·S_θ.

Its weights have E = min{1, 2·β(√d, √d)·u_0} + min{1, β(B², B²)·u_1}, at the scale 1 under the tight radius.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from levis.algorithm.agent import LevisPlusPlus
from levis.algorithm.home import Moments, estimated_variances
from levis.algorithm.parameters import Parameters
from levis.algorithm.radius import MakeSchedule
from levis.algorithm.regression import Regression, uncertainties
from levis.arrays import Floats, read_only
from levis.models.instance import Task


def bernstein_radius(t: int, dimension: int, given: Parameters, deviation: float, size: float) -> float:
    """β(σ, R, R·M), for noise with standard deviation σ and size R."""
    time, largest_feature = float(t), size * max(1.0, given.feature_bound)
    volume = dimension * math.log1p(time * largest_feature**2 / (dimension * given.regularization))
    confidence = math.log(4 * time**2 / given.failure_probability)
    noise = 8 * deviation * math.sqrt(volume * confidence) + 4 * size * confidence
    return given.radius_scale * noise + math.sqrt(given.regularization) * given.theta_bound


def planning_radius(t: int, dimension: int, given: Parameters) -> float:
    return bernstein_radius(t, dimension, given, 1.0, math.sqrt(dimension))


def variance_weights(t: int, features: Floats, current: Regression, given: Parameters) -> Moments:
    """In units of U = V/B, level 0 has w² = max{1/d, v̄ + E}, and the unweighted level 1 has w² = 1/B⁴."""
    dimension = features.shape[1]
    root, square = math.sqrt(dimension), given.value_bound**2
    first, second = uncertainties(current, features)
    mean_error = min(1.0, 2 * bernstein_radius(t, dimension, given, root, root) * first)
    square_error = min(1.0, bernstein_radius(t, dimension, given, square, square) * second)
    estimated, error = estimated_variances(features, current), mean_error + square_error
    squared_weights = np.array([max(1 / dimension, estimated[0] + error), square**-2])
    return Moments(estimated, read_only(np.array([error])), read_only(squared_weights))


class LevisPlus(LevisPlusPlus):
    title = "LEVIS+"
    claims = ("planning",)
    covered_levels = slice(1)
    valid_radii: Mapping[str, MakeSchedule] = {}  # its weights rest on two more radii, which no schedule sets

    def __init__(self, task: Task, parameters: Parameters, *arguments: Any, **options: Any) -> None:
        super().__init__(task, replace(parameters, levels=2), *arguments, **options)

    def default_radius(self, t: int, current: Regression) -> float:
        return planning_radius(t, self.task.dimension, self.parameters)

    def weigh(self, features: Floats, radius: float) -> Moments:
        return variance_weights(self.t, features, self.current, self.parameters)
