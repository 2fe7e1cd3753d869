"""The sizes past which input is refused, before memory is spent on it."""

from levis.errors import InputError

FEATURE_ENTRIES = 10_000_000  # states × actions × states × d; Taxi has 2.9 million
STATES = 2_000
TRANSITIONS = 500_000  # those of positive probability, since V* is computed in rationals
DIMENSION = 256
EXACT_DIMENSION = 64  # for `levis minimize`, which works in rationals
LEVELS = 64
PLANNING_PAIRS = 30_000_000  # objectives × inequalities of 𝓑, which every sweep compares
TEXT_BYTES = 128 * 2**20  # a JSON file, or one line of a JSON Lines file
JSON_ITEMS = FEATURE_ENTRIES * 11 // 10  # the features, with room for the rest of the file
ARRAY_BYTES = 16 * FEATURE_ENTRIES  # one array of an .npz file, unpacked
STEPS = 2**53  # step numbers stay exact as floats


def require_at_most(what: str, size: int, limit: int) -> None:
    """Refuse a `size` over its `limit`."""
    if size > limit:
        raise InputError(f"{what}: {size:,} is over the limit of {limit:,}")


def require_model_fits(states: int, actions: int, dimension: int) -> None:
    """Refuse a model whose features would be too large to hold."""
    require_at_most("features: number of states", states, STATES)
    require_at_most("features: dimension", dimension, DIMENSION)
    require_at_most("features: number of entries", states * actions * states * dimension, FEATURE_ENTRIES)
