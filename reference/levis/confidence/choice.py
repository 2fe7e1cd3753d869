"""The minimizers by name. Each gives the same certified values."""

from collections.abc import Callable

from levis.confidence.minimize import Minimizer
from levis.confidence.reuse import FaceReuse


def _by_cvxpy() -> Minimizer:
    from levis.confidence.program import minimize_each  # imports cvxpy, which takes a second

    return minimize_each


MINIMIZERS: dict[str, Callable[[], Minimizer]] = {"reuse": FaceReuse, "cvxpy": _by_cvxpy}
