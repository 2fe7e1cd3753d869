"""Sparse linear systems, by whichever method suits their graph. Nothing relies on the answer being right.

Factoring is quick on grids and chains, and fills in completely on a random graph. There an iteration
converges in a few dozen products, as it does not on grids and chains.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from levis.arrays import Floats
from levis.tolerances import KRYLOV_RESIDUAL

FACTORED_AT_ONCE = 500  # unknowns; even a full factor is quick
RESTART, CYCLES = 40, 5

Solve = Callable[[Floats], Floats]


def solver(matrix: "sparse.csr_array[np.float64]") -> Solve:
    """The function from b to x with matrix·x = b. It gives NaN if the matrix is singular in floats."""
    iterating = matrix.shape[0] > FACTORED_AT_ONCE

    @cache
    def factored() -> Solve:
        try:
            return linalg.splu(matrix.tocsc()).solve
        except RuntimeError:
            return lambda right: np.full_like(right, np.nan)

    def solve(right: Floats) -> Floats:
        nonlocal iterating
        if iterating and np.isfinite(right).all():
            found, failed = linalg.gmres(matrix, right, rtol=KRYLOV_RESIDUAL, restart=RESTART, maxiter=CYCLES)
            if not failed:
                return np.asarray(found)
            iterating = False
        return factored()(right)

    return solve
