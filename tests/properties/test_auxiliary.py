"""Appendix H of arXiv 2402.08998: a search for the sure results, and a simulation for the random ones."""

import math

import numpy as np
import pytest
from hypothesis import example, given, target
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest

from levis_checks import auxiliary
from levis_checks.tolerances import CLAIM_SLACK

TRIALS, STEPS, DELTA, CONFIDENCE_LEVEL = 2000, 400, 0.01, 0.999


def magnitudes(least, most):
    """From 10^least to 10^most, with every order as likely as another."""
    return st.floats(least, most).map(lambda exponent: 10.0**exponent)


def entries(*shape):
    return arrays(float, shape, elements=st.floats(-1, 1))


def within(observed, bound):
    return observed <= bound + CLAIM_SLACK * (1 + bound)


def push_and_check(observed, bound, label):
    target(observed / bound if bound else 0.0, label=label)
    assert within(observed, bound), f"{label}: {observed} > {bound}"


# Lemma H.2


@st.composite
def regressions(draw):
    """A few stretches of equal steps, since the lemma is nearest its bound when a direction repeats."""
    count, dimension = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    lengths = draw(arrays(int, count, elements=st.integers(1, 40)))

    def sequence(least, most):
        return draw(arrays(float, count, elements=magnitudes(least, most))).repeat(lengths)

    return {
        "features": draw(entries(count, dimension)).repeat(lengths, axis=0) * sequence(-1, 1)[:, None],
        "radii": sequence(-2, 2),
        "deviations": sequence(-3, 1),
        "floors": np.sort(sequence(-2, 1))[::-1],
        "gamma": draw(magnitudes(-2, 1)),
        "regularization": draw(magnitudes(-2, 2)),
    }


def repeated(steps, **changes):
    ones = np.ones(steps)
    plain = {"features": ones[:, None], "radii": ones, "deviations": 0 * ones, "floors": ones}
    return plain | {"gamma": 0.01, "regularization": 1.0} | changes


@given(regressions())
@example(repeated(1000))
def test_h2_the_weighted_potential(regression):
    push_and_check(auxiliary.potential(**regression), auxiliary.potential_bound(**regression), "H.2")


def test_h2_fails_when_the_bound_leaves_out_the_deviations():
    noisy = repeated(1000, deviations=np.full(1000, 10.0))
    assert within(auxiliary.potential(**noisy), auxiliary.potential_bound(**noisy))
    assert not within(auxiliary.potential(**noisy), auxiliary.potential_bound(**repeated(1000)))


# Lemmas H.4 and H.5


def first_term(cap, slope, base, offset, depth):
    """The largest a_1 that the premise allows. Each a_i is largest when a_{i+1} is."""
    term = cap
    for i in range(depth, 0, -1):
        above, scale = term, 2.0**i * base
        root = slope / 2 + math.sqrt(slope**2 / 4 + offset + above + 2 * scale)
        term = min(cap, slope * root + offset)
        allowed = auxiliary.descent_premise(slope, offset, scale, term, above)
        assert within(term, allowed)
        assert term == cap or within(allowed, term)
    return term


@given(magnitudes(-3, 12), magnitudes(-3, 3), magnitudes(-4, 6), magnitudes(-4, 4), st.integers(0, 3))
def test_h4_the_descent(cap, slope, base, offset, spare):
    term = first_term(cap, slope, base, offset, auxiliary.least_depth(cap, base) + spare)
    push_and_check(term, auxiliary.descent_bound(slope, offset, 2 * base), "H.4")


@given(magnitudes(-3, 12), magnitudes(-3, 3), magnitudes(0, 6), magnitudes(-4, 4))
def test_h5_the_descent_from_a_base_of_at_least_1(cap, slope, base, offset):
    term = first_term(cap, slope, base, offset, auxiliary.least_depth(cap, 1))
    push_and_check(term, auxiliary.descent_bound(slope, offset, 2 * base), "H.5")


def test_h4_fails_with_too_few_levels():
    assert not within(first_term(1e12, 1, 1, 1, depth=2), auxiliary.descent_bound(1, 1, 2))


def test_h5_fails_with_a_base_under_1():
    cap, slope, base, offset = 2, 1e-3, 1e-6, 1e-6
    term = first_term(cap, slope, base, offset, auxiliary.least_depth(cap, 1))
    assert not within(term, auxiliary.descent_bound(slope, offset, 2 * base))


# Lemma H.6


@st.composite
def ordered_matrices(draw):
    """A ⪰ B ≻ 0, and a vector. The bound is nearest when A − B has rank 1."""
    dimension = draw(st.integers(1, 4))
    factor, growth = draw(entries(dimension, dimension)), draw(entries(dimension, draw(st.integers(1, 3))))
    smaller = factor @ factor.T + draw(magnitudes(-2, 1)) * np.eye(dimension)
    return smaller + draw(magnitudes(-2, 2)) * growth @ growth.T, smaller, draw(entries(dimension))


@given(ordered_matrices())
def test_h6_the_change_of_norm(case):
    larger, smaller, vector = case
    push_and_check(auxiliary.norm(larger, vector), auxiliary.norm_bound(larger, smaller, vector), "H.6")


def test_h6_is_attained_by_an_update_of_rank_1():
    smaller, growth = np.array([[2.0, 1.0], [1.0, 3.0]]), np.array([1.0, -2.0])
    larger, vector = smaller + np.outer(growth, growth), np.linalg.solve(smaller, growth)
    assert auxiliary.norm(larger, vector) == pytest.approx(auxiliary.norm_bound(larger, smaller, vector))


def test_h6_fails_when_the_matrices_are_not_ordered():
    first, second, vector = np.diag([4.0, 0.25]), np.eye(2), np.array([1.0, 0.0])
    assert not within(auxiliary.norm(first, vector), auxiliary.norm_bound(first, second, vector))


# Theorem H.1 and Lemma H.3


def failure_interval(failed):
    """Clopper–Pearson."""
    return binomtest(int(failed.sum()), len(failed)).proportion_ci(CONFIDENCE_LEVEL, method="exact")


def centered_coins(generator, chance):
    """Mean 0, size at most 1 and variance chance·(1 − chance), for each trial."""
    return (generator.random(TRIALS) < chance) - chance


def self_normalized_ratios(chance, dimension):
    """For each trial, the largest left side of H.1 over its bound. Each x leans toward the sum so far."""
    generator, deviation, epsilon = np.random.default_rng(0), math.sqrt(chance * (1 - chance)), 0.01
    inverses, sums = np.tile(np.eye(dimension), (TRIALS, 1, 1)), np.zeros((TRIALS, dimension))  # λ = 1
    leverage, ratios = np.zeros(TRIALS), np.zeros(TRIALS)
    for step in range(1, STEPS + 1):
        features = sums + generator.normal(size=sums.shape)
        features /= np.linalg.norm(features, axis=1, keepdims=True)
        noise, pulled = centered_coins(generator, chance), np.einsum("nij,nj->ni", inverses, features)
        squares = np.vecdot(features, pulled)
        leverage = np.maximum(leverage, np.abs(noise) * np.minimum(1, np.sqrt(squares)))
        inverses -= pulled[:, :, None] * pulled[:, None, :] / (1 + squares)[:, None, None]
        sums += features * noise[:, None]
        volume = dimension * math.log1p(step / dimension)
        confidence = auxiliary.self_normalized_confidence(1, epsilon, step, DELTA)
        bound = auxiliary.self_normalized_bound(deviation, volume, confidence, leverage, epsilon)
        ratios = np.maximum(ratios, np.sqrt(np.einsum("ni,nij,nj->n", sums, inverses, sums)) / bound)
    return ratios


@pytest.mark.parametrize("dimension", [1, 3])
@pytest.mark.parametrize("chance", [0.5, 0.01])
def test_h1_fails_less_often_than_it_allows(chance, dimension):
    assert failure_interval(self_normalized_ratios(chance, dimension) > 1).high <= DELTA


def test_h1_fails_too_often_with_a_bound_500_times_smaller():
    assert failure_interval(self_normalized_ratios(0.5, 1) > 1 / 500).low > DELTA


def bernstein_ratios(chance, epsilon, bias=0.0):
    """For each trial, |Σx| over H.3's bound. A sum that is behind gets a rarer coin, so ΣVar is random."""
    generator, sums, variances = np.random.default_rng(0), np.zeros(TRIALS), np.zeros(TRIALS)
    for _ in range(STEPS):
        chances = np.where(sums < 0, chance / 4, chance)
        sums += centered_coins(generator, chances) + bias
        variances += chances * (1 - chances)
    return np.abs(sums) / auxiliary.bernstein_bound(variances, 1, epsilon, math.log(1 / DELTA))


@pytest.mark.parametrize("epsilon", [0.1, 30])  # at 30, log⁺ differs from log
@pytest.mark.parametrize("chance", [0.5, 0.01])
def test_h3_fails_less_often_than_it_allows(chance, epsilon):
    allowed = auxiliary.bernstein_failure_chance(1, STEPS, epsilon, DELTA)
    assert failure_interval(bernstein_ratios(chance, epsilon) > 1).high <= allowed < 1


def test_h3_fails_too_often_when_the_mean_is_not_0():
    allowed = auxiliary.bernstein_failure_chance(1, STEPS, 0.1, DELTA)
    assert failure_interval(bernstein_ratios(0.5, 0.1, bias=0.25) > 1).low > allowed
