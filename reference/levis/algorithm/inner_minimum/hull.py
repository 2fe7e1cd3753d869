"""Proposes the few rows that describe 𝓑. `polytope` checks that they imply each row that it leaves out.

On 𝓑's equalities each inequality says that an affine function is at least 0. Those functions span a cone,
and the facets are its extreme rays. Every other inequality comes with the sum of facets that gives it.
"""

from contextlib import suppress

import numpy as np
from scipy.sparse import csr_array

from levis.arrays import Floats, Integers
from levis.tolerances import EXACT_INPUT, INPUT_ROUNDING, ROUNDOFF

FEW_ROWS = 40  # so few cost a sweep less than importing Qhull costs a run
QHULL_DIMENSION = 5  # above this a hull has too many simplices
ROUNDS_PER_DIMENSION = 10  # of the search for a point inside 𝓑
BATCH = 256  # the rows to try in a simplex, for each row that the last simplex held
MOST_WORK = 3e9  # multiplications, which take a few seconds

Sums = tuple[Integers, Integers, Floats]  # some rows, the facets that give them, and the weights [row][facet]


def propose_equalities(rows: Floats, cut_off: float = INPUT_ROUNDING) -> list[int]:
    """A maximal set of rows that are independent beyond `cut_off`, by pivoted Gram–Schmidt."""
    kept: list[int] = []
    while (lengths := np.linalg.norm(rows, axis=1)).max() > cut_off:
        kept.append(int(lengths.argmax()))
        direction = rows[kept[-1]] / lengths[kept[-1]]
        rows = rows - np.outer(rows @ direction, direction)
    return kept


def propose_opposites(rows: Floats) -> Integers:
    """Two candidates for each row's negative, as [2][row].

    Sorted along a direction with no structure, a row's negative lies beside the negative of its key.
    """
    keys = rows @ np.sin(np.arange(1, rows.shape[1] + 1))
    order = keys.argsort()
    beside = keys[order].searchsorted(-keys) + np.array([[-1], [0]])
    return np.asarray(order[beside.clip(0, len(rows) - 1)])


def propose_facets(rows: Floats) -> tuple[Integers, csr_array]:
    """The rows to keep, and weights [row][kept row]. A row that is no such sum has no weights."""
    if len(rows) <= FEW_ROWS:
        return np.arange(len(rows)), csr_array(np.eye(len(rows)))
    lengths = np.maximum(np.linalg.norm(rows, axis=1), ROUNDOFF)
    heights, _ = propose_inside(rows / lengths[:, None])
    if heights is None:  # 𝓑 is flat or empty. A few rows that are not facets may then be kept.
        kept, sums = _decompose(rows, lengths, [0])
    else:
        kept, sums = _decompose(rows, lengths * heights, _hull(rows / (lengths * heights)[:, None]))
    implied = np.concatenate([[], *(np.repeat(some, len(facets)) for some, facets, _ in sums)])
    columns = np.concatenate([[], *(np.tile(facets, len(some)) for some, facets, _ in sums)])
    weights = np.concatenate([[], *(weights.ravel() for _, _, weights in sums)])
    places = implied.astype(np.int64), columns.astype(np.int64)
    return np.array(kept), csr_array((weights, places), shape=(len(rows), len(kept)))


def propose_inside(rows: Floats) -> tuple[Floats | None, list[int]]:
    """Each row's value at a point of length 1 that is inside them all. Or else None, and rows that cancel.

    The point of the rows' own hull that is nearest 0 is such a point. It is sought among a few rows, to
    which the lowest is added, since a fit to all of them can take the square of their number.
    """
    few, target = [0], np.eye(rows.shape[1] + 1)[-1]
    for _ in range(ROUNDS_PER_DIMENSION * rows.shape[1]):
        shares = _non_negative_fit(np.column_stack([rows[few], np.ones(len(few))]), target)
        heights = rows @ (point := shares @ rows[few])
        if heights.min() > max(ROUNDOFF, heights[few].min() / 2):
            return np.asarray(heights / np.linalg.norm(point)), []
        if np.linalg.norm(point) <= ROUNDOFF:
            return None, [row for row, share in zip(few, shares, strict=True) if share > EXACT_INPUT]
        few.append(int(heights.argmin()))
    return None, []


def _hull(points: Floats) -> list[int]:
    """The vertices by Qhull, in low dimension. Otherwise just one, the point farthest from the mean."""
    from scipy.spatial import ConvexHull, QhullError

    centered = points - points.mean(axis=0)
    _, widths, directions = np.linalg.svd(centered, full_matrices=False)
    # Not from the singular values, in which the roundoff of many points would pass for a dimension.
    rank = len(propose_equalities(points - points[0], EXACT_INPUT * np.abs(points).max()))
    if 2 <= rank <= QHULL_DIMENSION:
        with suppress(QhullError):
            return list(ConvexHull(centered @ directions[:rank].T / widths[:rank]).vertices)
    return [int(np.linalg.norm(centered, axis=1).argmax())]


def _decompose(rows: Floats, heights: Floats, kept: list[int]) -> tuple[list[int], list[Sums]]:
    """Write each row as a sum of kept rows. Where that fails, the residual points to a missing facet."""
    waiting, width = np.delete(np.arange(len(rows)), kept), rows.shape[1]
    sums: list[Sums] = []
    work, batch = 0, BATCH
    while waiting.size and work < MOST_WORK:
        facets = rows[kept]
        shares = _non_negative_fit(facets, rows[waiting[0]])
        residual = rows[waiting[0]] - shares @ facets
        work += len(kept) * (len(kept) + width**2)
        if np.abs(residual).max() > ROUNDOFF:
            farthest = (rows[waiting] @ residual / heights[waiting]).argmax()
            kept.append(int(waiting[farthest]))
            work += width * len(waiting)
            waiting = np.delete(waiting, farthest)
            continue
        # The facets that give one row are the corners of a simplex, which often holds many more.
        corners, tried = np.flatnonzero(shares), waiting[:batch]
        simplex = facets[corners]
        weights = np.maximum(rows[tried] @ np.linalg.pinv(simplex), 0.0)
        weights[0] = shares[corners]
        inside = np.abs(rows[tried] - weights @ simplex).max(axis=1) <= ROUNDOFF
        inside[0] = True
        sums.append((tried[inside], corners, weights[inside]))
        work += width**2 * len(tried)
        waiting, batch = np.concatenate([tried[~inside], waiting[batch:]]), BATCH * int(inside.sum())
    return kept, sums


def _non_negative_fit(rows: Floats, target: Floats) -> Floats:
    """The y ≥ 0 that brings y·rows nearest to `target`, or 0 if the search does not end."""
    from scipy.optimize import nnls

    try:
        return np.asarray(nnls(rows.T, target)[0])
    except RuntimeError:
        return np.zeros(len(rows))
