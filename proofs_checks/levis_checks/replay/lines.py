"""The lines of a trace after its header, with consecutive steps gathered into blocks.

A step's numbers are packed as C numbers when it is read. A block of Python's floats would overflow the
processor's cache, which nearly doubles the time of a long replay.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from levis.arrays import Booleans, Floats, Integers
from levis.errors import InputError
from levis.files import located
from levis.runs.trace import CheckpointRecord, EndRecord, PlanRecord, StepRecord, event_from_json

Lines = Iterator[tuple[int, Any]]  # the number of each, and its JSON value or its record
BLOCK_BYTES = 2**22  # of packed steps
# Frequencies are judged, and Ctrl-C is seen, between blocks. So none is long for its place in the trace.
EARLY_BLOCK, BLOCKS_SO_FAR = 4096, 32


@dataclass(frozen=True, eq=False)
class StepLines:
    """Steps with no other line between them."""

    misshapen: dict[int, StepRecord]  # by line: the last step, if a field of it does not fit its array
    numbers: Integers  # of the lines
    t: Integers
    states: Integers
    actions: Integers
    next_states: Integers
    has_weights: Booleans
    has_estimates: Booleans
    weights: Floats  # NaN for a step that leaves them out, or is misshapen
    estimates: Floats  # the same

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, steps: slice) -> "StepLines":
        misshapen, *columns = vars(self).values()
        return StepLines(misshapen, *(column[steps] for column in columns))

    @property
    def path(self) -> Integers:
        return np.array([self.states, self.actions, self.next_states])

    def line(self, row: int) -> tuple[int, StepRecord]:
        """The number and the record of one step."""
        integers = self.numbers, self.t, self.states, self.actions, self.next_states
        number, t, state, action, next_state = (int(column[row]) for column in integers)
        weights = self.weights[row].tolist() if self.has_weights[row] else None
        estimates = self.estimates[row].tolist() if self.has_estimates[row] else None
        return number, self.misshapen.get(number) or StepRecord(
            t, state, action, next_state, weights, estimates
        )


def in_blocks(lines: Lines) -> Iterator[tuple[int, StepLines | PlanRecord | CheckpointRecord | EndRecord]]:
    """Each block or other record, with its first line's number. Steps come before a later line's error."""
    steps = _Block()
    while True:
        try:
            number, record = steps.fill(lines)
        except InputError:
            yield from steps.take()
            raise
        yield from steps.take()
        if not number:
            return
        if not isinstance(record, StepRecord):
            yield number, record


def require_no_more(lines: Lines) -> None:
    """After the end line. Reading on also waits for a port to exit, and has gzip check its sum."""
    for number, _ in lines:
        raise InputError(f"line {number}: nothing may follow the end line")


class _Block:
    """The steps that have been read since the last block, each packed as a row of `StepLines`.

    A step whose fields have another shape ends the block, and the next block has that step's shape.
    """

    def __init__(self) -> None:
        self._levels, self._dimension, self._taken = 0, 0, 0
        self._packed, self._misshapen = bytearray(), dict[int, StepRecord]()

    def fill(self, lines: Lines) -> tuple[int, Any]:
        """Read steps until another line comes or the block is full. Returns the last line, or 0 for none."""
        packed, levels, dimension = self._packed, self._levels, self._dimension
        pack_path, pack_weights, pack_estimate = (
            struct.Struct(layout).pack for layout in ("5q 2? 0d", f"{levels}d", f"{dimension}d")
        )
        no_weights, no_estimates = [math.nan] * levels, [[math.nan] * dimension] * levels
        size = self._row().itemsize
        last_start = min(BLOCK_BYTES, (max(EARLY_BLOCK, self._taken // BLOCKS_SO_FAR) - 1) * size)
        for number, step in lines:
            if type(step) is not StepRecord:
                with located(f"line {number}"):
                    if not isinstance(step := event_from_json(step), StepRecord):
                        return number, step
            weights, estimates = step.weights, step.estimates
            has_weights, has_estimates = weights is not None, estimates is not None
            packed += pack_path(
                number, step.t, step.state, step.action, step.next_state, has_weights, has_estimates
            )
            start = len(packed)
            try:
                packed += pack_weights(*no_weights if weights is None else weights)
                for estimate in no_estimates if estimates is None else estimates:
                    packed += pack_estimate(*estimate)
                if estimates is not None and len(estimates) != levels:
                    raise struct.error
            except struct.error:
                packed[start:] = np.full(levels * (1 + dimension), np.nan).tobytes()
                self._misshapen[number] = step
                return number, step
            if start > last_start:
                return number, step
        return 0, None

    def take(self) -> Iterator[tuple[int, StepLines]]:
        """Their block, if there are any."""
        if self._packed:
            rows = np.frombuffer(self._packed, self._row())
            block = StepLines(self._misshapen, *(rows[name] for name in rows.dtype.names or ()))
            self._taken += len(rows)
            for step in self._misshapen.values():
                self._levels = len(step.estimates or step.weights or ())
                self._dimension = min(map(len, step.estimates or ()), default=0)
            self._packed, self._misshapen = bytearray(), {}
            yield int(block.numbers[0]), block

    def _row(self) -> np.dtype[np.void]:
        """Five integers, two flags, the weights and the estimates."""
        fields = ("d", (self._levels,)), ("d", (self._levels, self._dimension))
        return np.dtype([("", each) for each in (*"qqqqq??", *fields)], align=True)
