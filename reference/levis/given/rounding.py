"""Turns a model that is valid up to rounding (float32, six decimals) into one that is valid to roundoff.

Without this θ* would lie just outside 𝓑, and every lemma would be false by about the rounding. The delicate
part is a small chance that is a difference of larger terms. It may be exact, or a 0 that was rounded, and
V* can jump between the two. It is in doubt if the last digits of its terms could account for it.
"""

import numpy as np

from levis.arrays import Booleans, Floats
from levis.errors import InputError
from levis.reachability import Graph
from levis.support import Features, Support
from levis.tolerances import CANCELLATION, EXACT_INPUT, INPUT_ROUNDING, LAST_DIGIT, ROUNDOFF

EXACT_DECIMALS, EXACT_BITS = 3, 10  # a number as short as 0.125 or 1/1024 is taken at its word
MOST_DECIMALS = 12  # with more, rounding is under `EXACT_INPUT`


def chances_of(features: Features, theta: Floats, costs: Floats) -> Floats:
    """⟨φ, θ*⟩ for each entry, or 0 where it cancels to roundoff and the step's cost is not as small."""
    chances, sizes = features.vectors @ theta, np.abs(features.vectors) @ np.abs(theta)
    paid = features.support.spread(costs)
    counts = (paid > 0) & (paid * CANCELLATION < chances)
    return np.where((chances <= ROUNDOFF * sizes) & ~counts, 0.0, chances)


def stray_chances(features: Features, theta: Floats, costs: Floats, goal_state: int) -> Booleans:
    """The positive chances that are read as 0. Refuses a model whose V* hangs on one that could be either.

    Where the rows show rounding, those are all that are in doubt. Where they do not, a chance is taken at its
    word, unless it is in doubt and opens a loop that costs nothing.
    """
    support, chances = features.support, chances_of(features, theta, costs)
    sizes, rounded = np.abs(features.vectors) @ np.abs(theta), _shows_rounding(features, theta)
    doubtful: Booleans = (chances > 0) & (chances < sizes / 2)
    vectors = features.vectors[doubtful]
    doubts = LAST_DIGIT * (_last_digits(vectors) @ np.abs(theta) + np.abs(vectors) @ _last_digits(theta))
    doubts = np.where(rounded & (doubts == 0), CANCELLATION * sizes[doubtful], doubts)
    doubtful[doubtful] = chances[doubtful] <= doubts
    if not doubtful.any():
        return doubtful
    certain = Graph(support, (chances > 0) & ~doubtful, goal_state)
    opening = doubtful & support.spread(certain.loops(costs == 0)[1])
    stray: Booleans = (doubtful if rounded else opening) & (chances <= INPUT_ROUNDING * np.minimum(sizes, 1))
    _refuse(support, chances, opening & ~stray, "opens a loop that costs nothing")
    every, given = np.ones(costs.shape, bool), Graph(support, (chances > 0) & ~stray, goal_state)
    lost = certain.safe_pairs(every) & ~given.safe_pairs(every)
    _refuse(support, chances, doubtful & ~stray & support.spread(lost), "leads to a dead end")
    return stray


def remove_rounding(
    features: Features, theta: Floats, stray: Booleans, goal_state: int
) -> tuple[Features, Floats, float]:
    """The corrected features and θ*, and the largest change. Exact input comes back untouched."""
    support, largest = features.support, np.abs(features.vectors).max(axis=0)
    units = np.where(largest > 0, largest, 1.0)  # so that no column's unit matters
    vectors, weights = features.vectors / units, theta * units
    sums = support.total(vectors).reshape(-1, len(theta))
    kept = sums[_independent_rows(sums)]
    if not len(kept):
        return features, theta, 0.0
    inverse = np.linalg.pinv(kept)
    clean_weights = weights + inverse @ (1 - kept @ weights)
    clean_sums = sums @ inverse @ kept
    clean_sums /= (clean_sums @ clean_weights)[:, None]
    clean = _with_row_sums(support, vectors, clean_weights, clean_sums - sums)
    given, moved = features.vectors @ theta, clean @ clean_weights
    possible = (given > ROUNDOFF * (np.abs(vectors) @ np.abs(weights))) & ~stray
    possible &= (support.origins != goal_state) | (support.successors == goal_state)
    wanted = possible * np.where(_shows_rounding(features, theta) & (moved > given / 2), moved, given)
    if not support.some(possible).all():
        return features, theta, 0.0  # a row is all roundoff, which the model refuses
    wanted /= support.spread(support.total(wanted))
    clean += np.outer(wanted - moved, clean_weights / (clean_weights @ clean_weights))  # keeps the row sums
    change = max(_relative_change(vectors, clean), _relative_change(weights, clean_weights))
    if change <= EXACT_INPUT and not stray.any():
        return features, theta, 0.0
    clean[(wanted == 0) & (np.abs(clean).max(axis=1) <= CANCELLATION * np.abs(vectors).max(axis=1))] = 0.0
    return Features(support, clean * units), clean_weights / units, change


def _shows_rounding(features: Features, theta: Floats) -> bool:
    """Whether a chance is negative, or a row's sum is not 1, beyond float64 arithmetic."""
    support = features.support
    chances, sizes = features.vectors @ theta, np.abs(features.vectors) @ np.abs(theta)
    off = np.abs(support.total(chances) - 1) > EXACT_INPUT * support.total(sizes)
    return bool(off.any() or (chances < -EXACT_INPUT * sizes).any())


def _last_digits(numbers: Floats) -> Floats:
    """One unit in the last digit of each number, as a decimal or a float32. It is 0 if it looks exact."""
    single = numbers.clip(-1e38, 1e38).astype(np.float32)
    units = np.where(single == numbers, np.spacing(np.abs(single)).astype(float), 0.0)
    for decimals in range(MOST_DECIMALS, EXACT_DECIMALS - 1, -1):
        units[numbers.round(decimals) == numbers] = 10.0**-decimals if decimals > EXACT_DECIMALS else 0.0
    return np.where(numbers * 2**EXACT_BITS % 1 == 0, 0.0, units)


def _refuse(support: Support, chances: Floats, wrong: Booleans, effect: str) -> None:
    if wrong.any():
        entry = int(np.where(wrong, chances, 0).argmax())
        raise InputError(
            f"theta · features{''.join(f'[{i}]' for i in support.index(entry))} = {chances[entry]:.3g} "
            f"{effect}, but its terms cancel to their last digits, so it may be a 0 that was rounded; "
            "save the model with more decimals"
        )


def _independent_rows(rows: Floats) -> list[int]:
    """Pivoted Gram–Schmidt, down to `INPUT_ROUNDING`."""
    kept: list[int] = []
    while (lengths := np.linalg.norm(rows, axis=1)).max() > INPUT_ROUNDING:
        kept.append(int(lengths.argmax()))
        direction = rows[kept[-1]] / lengths[kept[-1]]
        rows = rows - np.outer(rows @ direction, direction)
    return kept


def _relative_change(before: Floats, after: Floats) -> float:
    return float(np.abs(after - before).max() / np.abs(before).max())


def _with_row_sums(support: Support, vectors: Floats, theta: Floats, shortfalls: Floats) -> Floats:
    """Spread each row's shortfall in proportion to its entries, so that zeros stay zeros where they can."""
    shares = np.abs(vectors)
    shares = np.where(support.spread(support.total(shares) > 0), shares, np.abs(vectors @ theta)[:, None])
    shares /= support.spread(support.total(shares))
    return np.asarray(vectors + shares * shortfalls[support.pairs])
