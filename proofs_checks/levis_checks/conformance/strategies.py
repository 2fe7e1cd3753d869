"""Hypothesis strategies for instances, experiments, Gram matrices and the inputs of each part."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from levis.algorithm.parameters import choose_parameters
from levis.arrays import Floats
from levis.models.families.two_state import two_state
from levis.models.instance import Instance
from levis.models.optimal import solve_normalized
from levis.runs.experiment import Experiment
from levis.runs.trace import header_to_json
from levis_checks.conformance import samples
from levis_checks.conformance.parts import Inputs
from levis_checks.search.adversary import LISTED, Phase
from levis_checks.search.choices import Choose, Domain, Name, Options
from levis_checks.search.examples import PARAMETERS, Example, choose_departures
from levis_checks.search.models import FAMILIES, Limits, choose_mixture

__all__ = ["experiments", "grams", "inputs", "instances"]

SMALL = Limits(states=4, actions=3, kernels=4, least_probability=0.01, least_speed=1.0)
_STEPS_PER_DECADE = 10
_seeds = st.integers(0, 2**32 - 1)
_conditions = st.sampled_from([1.0, 10.0, 1e3, 1e6, 1e9, 1e12])


def _powers_of_ten(least: int, most: int) -> st.SearchStrategy[float]:
    return st.integers(2 * least, 2 * most).map(lambda half: float(10 ** (half / 2)))


@st.composite
def grams(draw: st.DrawFn, dimension: int) -> Floats:
    """Positive definite matrices with random axes and condition numbers up to 10¹².

    Args:
        dimension: d.

    >>> from hypothesis import find
    >>> find(grams(3), lambda gram: np.linalg.cond(gram) > 100).shape
    (3, 3)
    """
    return samples.gram_matrix(np.random.default_rng(draw(_seeds)), dimension, draw(_conditions))


def _chooser(draw: st.DrawFn) -> Choose:
    """Hypothesis makes each choice of a model, so that it can shrink each."""
    chosen: dict[Name, Any] = {}

    def drawn(domain: Domain) -> Any:
        if isinstance(domain, Options):
            return draw(st.sampled_from(domain.values))
        ends = domain.usual or (domain.least, domain.most)
        least, most = (round(_STEPS_PER_DECADE * math.log10(end)) for end in ends)
        return domain.fit(10 ** (draw(st.integers(least, most)) / _STEPS_PER_DECADE))

    return lambda name, domain: chosen[name] if name in chosen else chosen.setdefault(name, drawn(domain))


@st.composite
def _mixtures(draw: st.DrawFn) -> Instance:
    plain = choose_mixture(_chooser(draw), draw(st.sampled_from(list(FAMILIES))), SMALL).instance()
    features, theta = plain.features, plain.theta
    if draw(st.booleans()):  # a duplicate feature, which makes 𝓑 unbounded
        features, theta = (
            np.concatenate([features, features[..., :1]], axis=-1),
            np.append(theta, theta[0] / 2),
        )
        theta[0] /= 2
    if draw(st.booleans()):  # another basis, so that features have both signs and any size
        shears = draw(arrays(int, (len(theta),) * 2, elements=st.integers(-2, 2), fill=st.nothing())) / 4
        basis = (np.eye(len(theta)) + np.triu(shears, 1)) * draw(st.sampled_from([1.0, -0.3, 0.03, 3.0]))
        features, theta = features @ basis, np.linalg.solve(basis, theta)
    order = np.array(draw(st.permutations(range(len(features)))))
    return Instance(
        name="generated",
        features=features[order][:, :, order],
        costs=plain.costs[order],
        theta=theta,
        initial_state=int(order.argmin()),
        goal_state=int(order.argmax()),
        exact=True,
    )


def instances() -> st.SearchStrategy[Instance]:
    """Small instances, with duplicate features, one action, d = 1, zero costs and free loops among them.

    >>> from hypothesis import find
    >>> find(instances(), lambda instance: instance.task.least_cost() == 0).task.least_cost()
    0.0
    """
    two_states = st.builds(
        two_state,
        d=st.integers(2, 4),
        cost=st.sampled_from([1.0, 0.3]),
        value=st.sampled_from([3.0, 1.0, 10.0]),
        gap=st.sampled_from([0.4, 0.5, 0.1]),
    )
    return st.integers(0, 4).flatmap(lambda kind: two_states if kind == 4 else _mixtures())


@st.composite
def examples(
    draw: st.DrawFn, lengths: st.SearchStrategy[int], reads: Sequence[str] = (*PARAMETERS,)
) -> Example:
    """Parameters and a path for any instance. Each successor and tie is listed, or follows a fixed rule."""
    steps, parameters = (
        draw(lengths),
        choose_departures(_chooser(draw), [n for n in PARAMETERS if n in reads]),
    )

    def phase(start: st.SearchStrategy[int]) -> st.SearchStrategy[Phase]:
        rules = [LISTED, LISTED, "balanced", "balanced", "rarest", "worst", "best", "misleading"]
        return st.builds(
            partial(Phase, period=1),  # `builds` would draw a named tuple's other fields too
            start=start,
            successors=st.sampled_from(rules),
            ties=st.sampled_from([LISTED, "worst", "best", "least tried"]),
            listed=st.lists(st.integers(0, 4), min_size=1, max_size=steps),
        )

    later = st.lists(phase(st.integers(2, steps + 1)), max_size=2, unique_by=lambda each: each.start)
    return Example(parameters=parameters, phases=[draw(phase(st.just(1))), *sorted(draw(later))], steps=steps)


@st.composite
def experiments(draw: st.DrawFn, *, tight: bool | None = False) -> Experiment:
    """LEVIS++ on a generated instance.

    Args:
        tight: whether to use the tight radius. None draws that too.

    >>> from hypothesis import find
    >>> find(experiments(tight=True), lambda _: True).radius_label
    'tight'
    """
    instance = draw(instances())
    parameters = choose_parameters(
        instance,
        episodes=draw(st.sampled_from([100, 10_000])),
        value_bound=draw(st.sampled_from([1.0, 1.0, 2.5])) * max(1.0, solve_normalized(instance).max_value),
        regularization=draw(st.sampled_from([None, None, 1.0, 1e-4, 25.0])),
        failure_probability=draw(st.sampled_from([0.01, 0.3])),
        levels=draw(st.sampled_from([None, None, None, 1, 2])),
        theta_bound=draw(st.sampled_from([None, None, None, 0.0])),
        radius_scale=draw(st.sampled_from([1e-3, 1.0, 1e-2, 1e-4, 0.0])),
    )
    is_tight = draw(st.booleans()) if tight is None else tight
    return Experiment(instance, parameters, radius="tight" if is_tight else None)


def _run_inputs(experiment: Experiment, steps: int, seed: int) -> Inputs:
    return {"header": header_to_json(experiment), "steps": steps, "seed": seed}


def inputs(part: str) -> st.SearchStrategy[Inputs]:
    """The arguments of one part of the algorithm, as a dictionary.

    Args:
        part: its name, as for `compare`.

    >>> from hypothesis import find
    >>> sorted(find(inputs("regression"), lambda _: True))
    ['features', 'regularization', 'targets', 'weights']
    """
    sizes, times = st.integers(1, 4), _powers_of_ten(0, 10).map(int)
    shape = {
        "condition": _conditions,
        "width": _powers_of_ten(-4, 4),
        "miss": st.sampled_from([0.5, 0.0, 0.99, 1.5, 4.0]),
    }
    told = {
        "regularization": _powers_of_ten(-6, 2),
        "failure_probability": _powers_of_ten(-6, -1),
        "theta_bound": _powers_of_ten(-1, 2),
        "feature_bound": _powers_of_ten(-1, 2),
    }
    by_time = {"t": times, "dimension": st.integers(1, 20)} | told
    strategies: dict[str, st.SearchStrategy[Inputs]] = {
        "radius": st.fixed_dictionaries(by_time | {"radius_scale": _powers_of_ten(-4, 0)}),
        "proved": st.fixed_dictionaries(by_time),
        "empirical": st.builds(
            samples.empirical_inputs,
            _seeds,
            steps=st.integers(1, 100),
            levels=sizes,
            dimension=st.one_of(sizes, st.integers(5, 19)),
            weight=_powers_of_ten(-3, 0),
            **told,
        ),
        "home": st.builds(
            samples.home_inputs,
            _seeds,
            t=times,
            levels=sizes,
            dimension=st.one_of(sizes, st.integers(5, 19)),
            least=_powers_of_ten(-3, 6),
            condition=_conditions,
            radius=_powers_of_ten(-1, 3),
            size=_powers_of_ten(-2, 0),
        ),
        "regression": st.builds(
            samples.regression_inputs,
            _seeds,
            steps=st.integers(1, 30),
            levels=sizes,
            dimension=st.one_of(sizes, st.integers(5, 19)),
            regularization=_powers_of_ten(-6, 1),
        ),
        "minimum": st.builds(samples.minimum_inputs, _seeds, instances(), **shape),
        "devi": st.builds(samples.devi_inputs, _seeds, instances(), t=st.integers(1, 300), **shape),
        "run": st.builds(_run_inputs, experiments(), st.integers(1, 150), _seeds),
    }
    return strategies[part]
