"""The lines of a trace after its header, with consecutive steps gathered into arrays."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from levis import limits
from levis.arrays import Booleans, Floats, Integers
from levis.errors import InputError
from levis.formats.text import located
from levis.formats.trace import CheckpointRecord, EndRecord, PlanRecord, StepRecord, event_from_json
from levis_checks.oracle.comparing import as_shaped

Lines = Iterator[tuple[int, Any]]  # the number of each, and its JSON value or its record
LONGEST_BLOCK = 4096  # steps
BLOCK_FLOATS = 2**19  # the size of a block's Gram matrices together


@dataclass(frozen=True, eq=False)
class Optional:
    """A field that some steps may leave out."""

    given: Booleans  # [step]
    numbers: Floats  # [step]…, with NaN where it is left out

    def __getitem__(self, steps: slice) -> "Optional":
        return Optional(self.given[steps], self.numbers[steps])


@dataclass(frozen=True, eq=False)
class StepLines:
    """Steps with no other line between them."""

    lines: Sequence[int]
    records: Sequence[StepRecord]
    t: Integers
    states: Integers
    actions: Integers
    next_states: Integers
    weights: Optional
    estimates: Optional

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, steps: slice) -> "StepLines":
        return StepLines(*(field[steps] for field in vars(self).values()))


Passage = StepLines | PlanRecord | CheckpointRecord | EndRecord


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Python's collector would search a block's lists for cycles, which takes as long as reading them."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], 50 * LONGEST_BLOCK), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def passages(lines: Lines, levels: int, dimension: int) -> Iterator[tuple[int, Passage]]:
    """Each passage, after the number of its first line. What precedes a bad line comes before its error."""
    longest = max(1, min(LONGEST_BLOCK, BLOCK_FLOATS // (max(1, levels) * dimension**2)))
    for numbers, records in _runs(lines, longest):
        if isinstance(records[0], StepRecord):
            yield from _as_arrays(numbers, records, levels, dimension)
        else:
            yield numbers[0], records[0]


def _runs(lines: Lines, longest: int) -> Iterator[tuple[list[int], list[Any]]]:
    """Up to `longest` steps, or one other record, with the numbers of their lines."""
    numbers: list[int] = []
    steps: list[StepRecord] = []
    try:
        for number, record in lines:
            if type(record) is not StepRecord:
                with located(f"line {number}"):
                    record = event_from_json(record)
            if is_step := type(record) is StepRecord:
                numbers.append(number)
                steps.append(record)
            if steps and (not is_step or len(steps) == longest):
                yield numbers, steps
                numbers, steps = [], []
            if not is_step:
                yield [number], [record]
    except InputError:
        if steps:
            yield numbers, steps
        raise
    if steps:
        yield numbers, steps


def _as_arrays(
    numbers: list[int], records: list[StepRecord], levels: int, dimension: int
) -> Iterator[tuple[int, StepLines]]:
    """All of `records` at once or, if one is malformed, by halves until it is found."""
    try:
        steps = StepLines(
            numbers,
            records,
            _integers("t", [record.t for record in records]),
            _integers("state", [record.state for record in records]),
            _integers("action", [record.action for record in records]),
            _integers("next_state", [record.next_state for record in records]),
            _optional("weights", [record.weights for record in records], (levels,)),
            _optional("estimates", [record.estimates for record in records], (levels, dimension)),
        )
    except InputError as error:
        if len(records) == 1:
            raise InputError(f"line {numbers[0]}: {error}") from None
        for half in (slice(len(records) // 2), slice(len(records) // 2, None)):
            yield from _as_arrays(numbers[half], records[half], levels, dimension)
    else:
        yield numbers[0], steps


def _integers(field: str, values: list[int]) -> Integers:
    try:
        return np.array(values, dtype=np.int64)
    except OverflowError:
        raise InputError(f"{field}: the number is over the limit of {limits.STEPS:,}") from None


def _optional(field: str, values: list[Any], shape: tuple[int, ...]) -> Optional:
    """A policy that has no levels learns nothing, so whatever it reports is ignored."""
    if shape[0] and (numbers := _unpacked(values, shape)) is not None:
        return Optional(np.ones(len(values), bool), numbers)
    given = np.array([value is not None for value in values]) & bool(shape[0])
    numbers = np.full((len(values), *shape), np.nan)
    for step in np.flatnonzero(given):
        numbers[step] = as_shaped(field, values[step], shape)
    return Optional(given, numbers)


def _unpacked(values: list[Any], shape: tuple[int, ...]) -> Floats | None:
    """`np.array(values)` if each is floats of `shape`, in a fifth of the time.

    MessagePack gives every float the same width, so all such values are packed alike but for their digits.
    """
    zeros, others = (_packed(np.full(shape, number).tolist()) for number in (0.0, -math.pi))
    packed, digits = _packed(values)[len(_packed([None] * len(values))) - len(values) :], zeros != others
    if len(packed) != len(values) * len(zeros):
        return None
    rows = packed.reshape(len(values), -1)
    if (rows[:, ~digits] != zeros[~digits]).any():
        return None
    return rows.compress(digits, axis=1).view(">f8").astype(float).reshape(len(values), *shape)


def _packed(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(msgspec.msgpack.encode(value), np.uint8)
