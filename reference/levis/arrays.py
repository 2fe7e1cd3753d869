"""Names for the arrays that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]


def read_only(array: Floats) -> Floats:
    """Make `array` read-only, so that it can be shared with a listener or a caller."""
    array.setflags(write=False)
    return array


def power_of_two(sizes: Floats) -> Floats:
    """The nearest one to each size, and 1 for 0. Scaling by it is exact."""
    return np.exp2(np.round(np.log2(np.where(sizes > 0, sizes, 1.0))))
