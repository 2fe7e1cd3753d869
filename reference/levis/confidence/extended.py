"""Matrices in 256-bit ball arithmetic, for the steps that an ill-conditioned Σ would spoil in floats."""

from contextlib import AbstractContextManager

import numpy as np
from flint import arb_mat, ctx

from levis.arrays import Floats

BITS = 256


def extended_precision() -> AbstractContextManager[None]:
    """The context in which to compute with these matrices."""
    return ctx.workprec(BITS)


def extended(matrix: Floats) -> arb_mat:
    return arb_mat(matrix.shape[0], matrix.shape[1], matrix.ravel().tolist())


def rounded(matrix: arb_mat) -> Floats:
    return np.array([float(entry) for entry in matrix.entries()]).reshape(matrix.nrows(), matrix.ncols())
