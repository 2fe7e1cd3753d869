"""The cvxpy program: minimize g·u subject to Au ≤ b and ‖u‖ ≤ 1.

Its answer is good to about eight digits. That is enough to see which rows are active, and the polish
does the rest.
"""

import warnings
from functools import lru_cache
from threading import Lock

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.binary_operators import multiply
from cvxpy.atoms.norm import norm
from scipy.optimize import nnls

from levis.arrays import Floats
from levis.confidence.certificate import CutBall
from levis.tolerances import SOLVER_ACTIVE

_SOLVING = Lock()  # the compiled programs are shared, and hold their parameters


@lru_cache(maxsize=16)
def _program(row_count: int, size: int) -> cp.Problem:
    """The problem in x, where u = start + shrink·x. It is compiled once for each shape."""
    x = cp.Variable(size, name="x")
    slope, start, shrink = (cp.Parameter(size, name=name) for name in ("slope", "start", "shrink"))
    rows, slack = cp.Parameter((row_count, size), name="rows"), cp.Parameter(row_count, name="slack")
    constraints = [rows @ x <= slack, norm(start + multiply(shrink, x)) <= 1]
    return cp.Problem(cp.Minimize(slope @ x), constraints)


def propose(ball: CutBall, slope: Floats, start: Floats) -> tuple[Floats, list[int]] | None:
    """cvxpy's minimizer and independent rows that are active there, or None if it has no answer.

    The origin moves to the feasible point `start`, and axes longer than 𝓑 are shrunk to its size.
    """
    shrink = ball.size / np.maximum(ball.lengths, ball.size)
    norms = np.maximum(np.linalg.norm(ball.rows * shrink, axis=1), np.finfo(float).tiny)
    rows = ball.rows * shrink / norms[:, None]
    # A row beyond the ball's diameter cannot be active, and a huge slack would spoil the scaling.
    slack = np.clip(ball.bounds - ball.rows @ start, 0.0, 3 * np.linalg.norm(ball.rows, axis=1)) / norms
    unit_slope = slope * shrink / np.linalg.norm(slope * shrink)
    x = _solve({"slope": unit_slope, "start": start, "shrink": shrink, "rows": rows, "slack": slack})
    if x is None:
        return None
    point = start + shrink * x
    near = np.flatnonzero((slack - rows @ x <= SOLVER_ACTIVE) & rows.any(axis=1))
    return point, [int(row) for row in near[_needed(rows[near], unit_slope, point, shrink)]]


def _solve(data: dict[str, Floats]) -> Floats | None:
    problem = _program(*data["rows"].shape)
    with _SOLVING, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # the certificate decides that
        for name, value in data.items():
            problem.param_dict[name].value = value
        try:
            problem.solve(
                solver=cp.CLARABEL, warm_start=False
            )  # a warm start makes answers depend on history
        except cp.SolverError:
            return None  # the variable still holds the previous answer
        x = problem.var_dict["x"].value
    return None if x is None else np.array(x)


def _needed(rows: Floats, slope: Floats, point: Floats, shrink: Floats) -> list[int]:
    """At a degenerate vertex many rows are active. Choose independent ones that balance the slope."""
    if not len(rows):
        return []
    on_sphere = np.linalg.norm(point) >= 1 - SOLVER_ACTIVE
    normals = np.vstack([rows, on_sphere * point * shrink])
    try:
        weights = nnls(normals.T, -slope)[0]
    except RuntimeError:  # its iteration limit; the polish can find the rows by itself
        return []
    return [int(row) for row in np.flatnonzero(weights[:-1] > SOLVER_ACTIVE)]
