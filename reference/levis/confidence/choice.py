"""The minimizers by name. Each gives the same certified values."""

from collections.abc import Callable

from levis.confidence.minimize import Minimizer, minimize_each
from levis.confidence.reuse import FaceReuse

MINIMIZERS: dict[str, Callable[[], Minimizer]] = {"reuse": FaceReuse, "cvxpy": lambda: minimize_each}
