"""The lines of a trace after its header, with consecutive steps gathered into arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np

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
    given = np.array([value is not None for value in values]) & bool(shape[0])
    present = entries = list(compress(values, given.tolist()))
    for axis, length in enumerate(shape):
        entries = list(chain.from_iterable(entries)) if axis else entries
        if set(map(len, entries)) - {length}:
            for value in present:
                as_shaped(field, value, shape)
    numbers = np.full((len(values), *shape), np.nan)
    found = np.fromiter(chain.from_iterable(entries), float, len(entries) * shape[-1])
    numbers[given] = found.reshape(len(present), *shape)
    return Optional(given, numbers)
