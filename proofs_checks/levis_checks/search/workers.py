"""Plays examples in other processes, which can be stopped whatever a user's code is doing.

Trials come back in the order of their examples, and how far the examples run ahead of them does not depend
on the number of processes. So the number of processes changes nothing but the speed.
"""

import math
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, Self

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor

from levis.errors import InputError
from levis_checks.search.example import Example
from levis_checks.search.trial import Subject, Trial, play

LEAST_LEAD, MOST_LEAD = 8, 512  # examples that are proposed before the trial of the first is known
GRACE_SECONDS = 1.0  # for a run to be judged after the deadline has cut it short
POLL_SECONDS = 0.1
IDLE_SECONDS = 120  # after which a process ends by itself, in case its parent was killed
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass
class _Ticket:
    example: Example
    future: Future[Trial] | None = None


class Workers:
    """For a `with` block. With a `count` of 0, examples are played in this process.

    `recipe` is a pickled function that makes the subject. `proceed` is asked several times a second.
    """

    def __init__(self, subject: Subject, recipe: bytes, count: int, proceed: Callable[[], bool]) -> None:
        self.deadline = math.inf  # as `time.time()`
        self.interrupted = False
        self.forgiving = False  # whether an error only spoils its example
        self.work = 0  # of the trials handed back
        self._subject, self._recipe, self._count, self._proceed = subject, recipe, count, proceed
        self._running: set[Future[Any]] = set()
        self._pool: Any = None

    def __enter__(self) -> Self:
        if self._count:
            self._pool = ProcessPoolExecutor(
                self._count, timeout=IDLE_SECONDS, env=ONE_THREAD, initializer=_settle
            )
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def start(self) -> None:
        """Wait until a process is ready, so that a short search is not spent on imports."""
        if self._pool:
            ready = self._pool.submit(_prepare, self._recipe)
            while self._may_go_on() and not wait([ready], POLL_SECONDS).done:
                pass
            if self._may_go_on() and (error := ready.exception()):
                raise InputError(f"a worker could not load your code ({error!r}); try with 0 workers")

    def trials(self, examples: Iterable[Example]) -> Iterator[Trial]:
        """Until the examples or the time run out, or `proceed` says no."""
        examples, tickets, done = iter(examples), deque[_Ticket](), 0
        while self._may_go_on() and time.time() < self.deadline:
            lead = min(MOST_LEAD, LEAST_LEAD + done // 16)
            tickets.extend(map(_Ticket, islice(examples, lead - len(tickets))))
            if not tickets:
                return
            if trial := self._first(tickets) if self._pool else self._play_here(tickets[0].example):
                tickets.popleft()
                done, self.work = done + 1, self.work + trial.work
                yield trial
        if not self.interrupted:
            begun = {ticket.future: ticket.example for ticket in tickets if ticket.future}
            wait(begun, GRACE_SECONDS)
            yield from (self._result(example, future) for future, example in begun.items() if future.done())

    def _may_go_on(self) -> bool:
        self.interrupted = self.interrupted or not self._proceed()
        return not self.interrupted

    def _first(self, tickets: deque[_Ticket]) -> Trial | None:
        """Keep every process busy, and wait a moment for the first ticket's trial."""
        self._running = {future for future in self._running if not future.done()}
        waiting = (ticket for ticket in tickets if not ticket.future)
        first = tickets[0]
        if first.future and first.future.done():
            return self._result(first.example, first.future)
        for ticket in islice(waiting, self._count + 1 - len(self._running)):
            ticket.future = self._submit(ticket.example)
            self._running.add(ticket.future)
        wait(self._running, POLL_SECONDS, FIRST_COMPLETED)
        return None

    def _submit(self, example: Example) -> Future[Trial]:
        future: Future[Trial] = Future()
        try:
            future = self._pool.submit(_play, self._recipe, example, self.deadline)
        except BrokenExecutor as error:
            future.set_exception(error)
        return future

    def _result(self, example: Example, future: Future[Trial]) -> Trial:
        error = future.exception()
        if error and self.forgiving:
            return Trial(example=example)
        if isinstance(error, BrokenExecutor):
            raise InputError("a worker ended abruptly: the code that it ran crashed, or ran out of memory")
        if error:  # raise it again here, where it has its traceback
            self._play_here(example, math.inf)
        return future.result()

    def _play_here(self, example: Example, deadline: float | None = None) -> Trial:
        try:
            return play(self._subject, example, deadline or self.deadline)
        except Exception as error:
            if self.forgiving:
                return Trial(example=example)
            error.add_note(f"It happened on this example:\n{self._subject.describe(example)}")
            raise


def _settle() -> None:
    """Ctrl-C is for the parent to answer, and standard output is for its result."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr


@cache
def _subject_of(recipe: bytes) -> Subject:
    subject: Subject = cloudpickle.loads(recipe)()
    return subject


def _prepare(recipe: bytes) -> None:
    _subject_of(recipe)


def _play(recipe: bytes, example: Example, deadline: float) -> Trial:
    return play(_subject_of(recipe), example, deadline)
