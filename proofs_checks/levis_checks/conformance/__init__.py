"""The conformance kit: holds your functions and your agent to the reference, from your own pytest file.

`docs/conformance.md` gives the signatures. `compare` and `strategies` need the `conformance` extra.
"""

from levis_checks.conformance.checking import ConformanceError, check, check_vectors, compare

__all__ = ["ConformanceError", "check", "check_vectors", "compare"]
