"""The inner minimum as a cvxpy program: min ⟨θ, φ⟩ over θ ∈ 𝓒 ∩ 𝓑, line 5 of Algorithm 2 (arXiv 2402.08998).

cvxpy solves it to about eight digits, which is enough to tell the face on which the minimum lies. That face
has a closed form, which gives the other eight.
"""

import warnings
from contextlib import suppress
from functools import lru_cache
from threading import Lock

import cvxpy as cp
import numpy as np
from cvxpy.atoms.norm import norm
from scipy.optimize import nnls

from levis.algorithm.inner_minimum.face import Faces, face_with, repair
from levis.algorithm.inner_minimum.region import Region
from levis.arrays import Floats
from levis.tolerances import SOLVER_ACTIVE

MOST_PARAMETERS = 5000  # with more entries, compiling a program once for all values is slower than each time
_SOLVING = Lock()  # the programs and the filter of warnings are shared by all threads


@lru_cache(maxsize=256)
def program(d: int, equalities: int, facets: int) -> cp.Problem:
    """The program as the paper states it. Its numbers are parameters, so cvxpy compiles each shape once."""
    theta, phi = cp.Variable(d, name="theta"), cp.Parameter(d, "phi")

    # 𝓒 = {θ : ‖Rθ − Rθ̂‖ ≤ β}, where RᵀR = Σ
    root, center, radius = cp.Parameter((d, d), "R"), cp.Parameter(d, "Rθ̂"), cp.Parameter(name="β")
    in_ellipsoid = norm(root @ theta - center) <= radius
    # 𝓑 of (4.1): for each (s, a) the ⟨φ(s′|s,a), θ⟩ sum to 1, and none is negative
    sum_to_one = cp.Parameter((equalities, d), "E") @ theta == cp.Parameter(equalities, "e")
    non_negative = cp.Parameter((facets, d), "G") @ theta <= cp.Parameter(facets, "h")

    return cp.Problem(cp.Minimize(phi @ theta), [in_ellipsoid, sum_to_one, non_negative])


def solve_program(region: Region, objective: Floats) -> Floats | None:
    """cvxpy's θ, or None if it has no answer. Both the objective and θ are in the polytope's units."""
    numbers = _numbers(region) | {"phi": objective}
    is_large = sum(map(np.size, numbers.values())) > MOST_PARAMETERS
    with _SOLVING, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # the certificate decides that
        problem = program(len(objective), len(numbers["e"]), len(numbers["h"]))
        for parameter in problem.parameters():
            parameter.project_and_assign(numbers[parameter.name()])  # skips a slow validation
        try:  # with a warm start, answers would depend on history
            problem.solve(solver=cp.CLARABEL, warm_start=False, ignore_dpp=is_large)
        except cp.SolverError:
            return None  # the variable still holds the previous answer
        theta = np.array(problem.var_dict["theta"].value, float)  # NaN if there is none
    return theta if np.isfinite(theta).all() else None


def _numbers(region: Region) -> dict[str, Floats]:
    """The ellipsoid is divided by its radius. The facets are padded with 0 ≤ 1, so that shapes are few."""
    polytope, ellipsoid, units = region.polytope, region.ellipsoid, region.polytope.units
    diagonal, scale = np.sqrt(ellipsoid.gram.diagonal()), ellipsoid.radius or 1.0
    eigenvalues, vectors = np.linalg.eigh(ellipsoid.gram / np.outer(diagonal, diagonal))
    root = (vectors * np.sqrt(np.maximum(eigenvalues, 0.0))).T * diagonal / scale
    padding = 2 ** len(polytope.sides).bit_length() - len(polytope.sides)
    facets = np.vstack([polytope.sides, np.tile(np.append(0 * units, 1.0), (padding, 1))])
    return {
        "R": root / units,
        "Rθ̂": root @ ellipsoid.center,
        "β": np.array(ellipsoid.radius / scale),
        "E": polytope.equalities[:, :-1] / units,
        "e": polytope.equalities[:, -1],
        "G": facets[:, :-1],
        "h": facets[:, -1],
    }


def optimal_face(region: Region, objective: Floats) -> Faces:
    """Proposes the face of cvxpy's answer, repaired. Without one, the repair starts from no rows."""
    ball, slope, lengths = region.ball, objective @ region.axes, region.ball.lengths
    point, rows = region.start, np.arange(0)
    if (theta := solve_program(region, objective)) is not None and lengths.all() and slope.any():
        point = (theta - region.center) @ (region.axes / lengths) / lengths
        near = np.flatnonzero(ball.bounds - ball.rows @ point <= SOLVER_ACTIVE * ball.size)
        on_sphere = np.linalg.norm(point) >= 1 - SOLVER_ACTIVE
        normals = np.vstack([ball.rows[near], on_sphere * point]) / lengths  # as directions of θ
        with suppress(RuntimeError):  # its iteration limit
            rows = near[nnls(normals.T, -slope / lengths)[0][:-1] > SOLVER_ACTIVE]  # they balance the slope
    return repair(ball, slope[None], face_with(ball, rows), point[None])
