"""Turns a model that is valid up to rounding (float32, six decimals) into one that is valid to roundoff.

Without this θ* would lie just outside 𝓑, and every lemma would be false by about the rounding. The delicate
part is a small probability that is a difference of larger terms. It may be real, or a 0 that was rounded, and
V* can jump between the two. It is in doubt if the last digits of its terms could account for it.
"""

import numpy as np

from levis.algorithm.inner_minimum.hull import propose_equalities
from levis.algorithm.inner_minimum.rational import products
from levis.arrays import Booleans, Floats
from levis.errors import InputError
from levis.models.support import Features, Support
from levis.tolerances import (
    CANCELLATION,
    EXACT_INPUT,
    FEATURE_ROUNDOFF,
    INPUT_ROUNDING,
    LARGEST_CORRECTION,
    LAST_DIGIT,
    RANK_CUT_OFFS,
    ROUNDOFF,
    SIMPLE_FRACTION_ULPS,
    SMALL_PROBABILITY,
    UNIT_ROUNDOFF,
)

FLOAT_DIGITS = 15


def probabilities_of(features: Features, theta: Floats, costs: Floats) -> Floats:
    """⟨φ, θ*⟩ for each entry, or 0 where it cancels to roundoff and the step's cost is not as small."""
    probabilities, paid = features.vectors @ theta, features.support.spread(costs)
    counts = (paid > 0) & (paid * CANCELLATION < probabilities)
    return np.where((probabilities <= ROUNDOFF * _sizes(features, theta)) & ~counts, 0.0, probabilities)


def in_doubt(features: Features, theta: Floats, costs: Floats) -> Booleans:
    """The small positive probabilities that rounding or truncating their terms could have made from a 0."""
    probabilities, sizes = probabilities_of(features, theta, costs), _sizes(features, theta)
    small = (probabilities < SMALL_PROBABILITY) | (features.support.spread(costs) == 0)
    doubtful: Booleans = small & (probabilities > 0) & (probabilities < sizes / 2)
    vectors = features.vectors[doubtful]
    errors = term_errors(vectors, theta)
    # Rounded to nearest, each term errs by half; truncated, the terms of one sign err fully.
    bounds = [(errors * side).sum(axis=1) for side in (vectors * theta > 0, vectors * theta < 0)]
    doubtful[doubtful] = probabilities[doubtful] <= np.max([*bounds, ROUNDOFF * sizes[doubtful]], axis=0)
    return doubtful


def term_errors(vectors: Floats, theta: Floats) -> Floats:
    """How far the last digits of φ and θ* may have moved each term of ⟨φ, θ*⟩, as [entry][d]."""
    return LAST_DIGIT * (_last_digits(vectors) * np.abs(theta) + np.abs(vectors) * _last_digits(theta))


def _last_digits(vectors: Floats) -> Floats:
    """One unit in the last digit of each number. A whole number under 10 is exact.

    A vector is written to one number of decimals or of significant digits, and may be stored as float32.
    """
    sizes = np.abs(vectors)
    single = sizes.clip(max=1e38).astype(np.float32)
    is_single = (single == sizes).all(axis=-1, keepdims=True)
    spacing = np.where(
        is_single, single - np.nextafter(single, 0), 2 * SIMPLE_FRACTION_ULPS * np.spacing(sizes)
    )
    decade, digits = np.floor(np.log10(sizes.clip(1e-280))) + 1, np.full(sizes.shape, FLOAT_DIGITS)
    for count in range(FLOAT_DIGITS - 1, 0, -1):
        unit = 10 ** (decade - count)
        digits[np.abs(np.round(sizes / unit) * unit - sizes) <= spacing / 2] = count
    by_decimals = np.min(decade - digits, axis=-1, keepdims=True, where=sizes > 0, initial=100)
    units = np.maximum(spacing, 10 ** np.maximum(by_decimals, decade - digits.max(axis=-1, keepdims=True)))
    return np.where((sizes % 1 == 0) & (sizes < 10), 0.0, units)


def remove_rounding(
    features: Features, theta: Floats, goal_state: int, doubtful: Booleans, exact: bool | None
) -> tuple[Features, Floats, float]:
    """The corrected features and θ*, and the largest change. Exact input comes back untouched.

    With `exact` unset, V* is known not to depend on the `doubtful` probabilities.
    """
    support, given, rounded = features.support, features.vectors @ theta, _shows_rounding(features, theta)
    zeros = doubtful & (rounded & (given <= INPUT_ROUNDING) if exact is None else not exact)
    if not (rounded or zeros.any()):
        features, change = (features, 0.0) if exact else _with_stochastic_kernels(features)
        return features, theta, change
    largest = support.total(np.abs(features.vectors)).max(axis=(0, 1))
    units = np.where(largest > 0, largest, 1.0)  # so that no column's unit matters
    vectors, weights = features.vectors / units, theta * units
    sums = support.total(vectors).reshape(-1, len(theta))
    possible = (given > ROUNDOFF * _sizes(features, theta)) & ~zeros
    possible &= (support.origins != goal_state) | (support.successors == goal_state)
    if not (np.linalg.norm(sums, axis=1).max() > INPUT_ROUNDING and support.some(possible).all()):
        return features, theta, 0.0  # the rows cancel almost wholly, so nothing can be corrected
    clean, clean_weights = _with_unit_sums(support, vectors, weights, sums)
    moved = clean @ clean_weights
    wanted = np.where(rounded & ~doubtful & (moved > given / 2), moved, given) * possible
    wanted /= support.spread(support.total(wanted))
    clean += np.outer(wanted - moved, clean_weights / (clean_weights @ clean_weights))  # keeps the row sums
    change = max(_relative_change(vectors, clean), _relative_change(weights, clean_weights))
    if change <= EXACT_INPUT and not zeros.any():
        # Roundoff such as 1 − 0.9 − 0.1 would cut 𝓑.
        noise = (given < 0) & (np.abs(vectors).max(axis=1) <= EXACT_INPUT)
        return Features(support, features.vectors * ~noise[:, None]), theta, 0.0
    clean[(wanted == 0) & (np.abs(clean).max(axis=1) <= CANCELLATION * np.abs(vectors).max(axis=1))] = 0.0
    return Features(support, clean * units), clean_weights / units, change


def _with_unit_sums(support: Support, vectors: Floats, theta: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """Features and θ* whose rows sum to 1, and whose row sums span no more than they did before rounding.

    Rounding alone may make a row's sum look independent of the others. To meet it would move θ* far, so then
    the independent rows are counted again, more coarsely.
    """
    for cut_off in RANK_CUT_OFFS:
        kept = sums[propose_equalities(sums, cut_off)]
        if not len(kept):
            break
        inverse = np.linalg.pinv(kept)
        clean_theta = theta + inverse @ (1 - kept @ theta)
        clean_sums = sums @ inverse @ kept
        clean_sums /= (clean_sums @ clean_theta)[:, None]
        clean = _with_row_sums(support, vectors, clean_theta, clean_sums - sums)
        if np.abs(clean @ clean_theta - vectors @ theta).max() <= LARGEST_CORRECTION:
            return clean, clean_theta
    raise InputError(
        f"to remove the rounding would change a probability by over {LARGEST_CORRECTION}; "
        "save the model with more decimals"
    )


def _with_stochastic_kernels(features: Features) -> tuple[Features, float]:
    """Rescale the rows of a kernel that miss 1 by their rounding, and give the largest change.

    θ* does not show that if the kernel has no weight, or another's error cancels it. But it would cut 𝓑.
    """
    support, vectors = features.support, features.vectors
    sums = support.total(vectors)
    off = np.abs(sums - 1)
    rounded = (off > FEATURE_ROUNDOFF) & (off <= INPUT_ROUNDING) & (vectors.shape[1] > 1)
    if rounded.any():
        rounded &= off < LAST_DIGIT / 2 * support.total(_last_digits(vectors.T).T)
    if not rounded.any():
        return features, 0.0
    rescaled = vectors / support.spread(np.where(rounded, sums, 1.0))
    return Features(support, rescaled), float(off[rounded].max())


def defect(features: Features, theta: Floats, goal_state: int) -> float:
    """A bound on how far θ* misses the constraints of (4.1). It is 0 only if θ* meets them in rationals.

    The rows are summed in floats first, as they are for 𝓑. The bound is a power of 2, so that its digits
    tell a learner nothing of θ*.
    """
    support, vectors = features.support, features.vectors
    probabilities, sizes = vectors @ theta, _sizes(features, theta)
    sums, largest = support.total(vectors).reshape(-1, len(theta)), support.total(sizes).max()
    leaving = (support.origins == goal_state) & (support.successors != goal_state)
    zeros = (probabilities <= ROUNDOFF * sizes) & (sizes > 0)
    signs = np.vstack([vectors[zeros], -vectors[leaving]])
    if all(each == 1 for each in products(sums, theta)) and all(each >= 0 for each in products(signs, theta)):
        return 0.0
    misses = np.abs(sums @ theta - 1), probabilities[leaving], -largest * probabilities[zeros] / sizes[zeros]
    return float(2 ** np.ceil(np.log2(np.concatenate(misses).max() + UNIT_ROUNDOFF * largest)))


def _shows_rounding(features: Features, theta: Floats) -> bool:
    """Whether a probability is negative, or a row's sum is not 1, beyond float64 arithmetic."""
    support = features.support
    probabilities, sizes = features.vectors @ theta, _sizes(features, theta)
    off = np.abs(support.total(probabilities) - 1) > EXACT_INPUT * support.total(sizes)
    return bool(off.any() or (probabilities < -EXACT_INPUT * sizes).any())


def _sizes(features: Features, theta: Floats) -> Floats:
    """What each probability would be if none of its terms cancelled."""
    return np.abs(features.vectors) @ np.abs(theta)


def _relative_change(before: Floats, after: Floats) -> float:
    return float(np.abs(after - before).max() / np.abs(before).max())


def _with_row_sums(support: Support, vectors: Floats, theta: Floats, shortfalls: Floats) -> Floats:
    """Spread each row's shortfall in proportion to its entries, so that zeros stay zeros where they can."""
    shares = np.abs(vectors)
    shares = np.where(support.spread(support.total(shares) > 0), shares, np.abs(vectors @ theta)[:, None])
    shares /= support.spread(support.total(shares))
    return np.asarray(vectors + shares * shortfalls[support.pairs])
