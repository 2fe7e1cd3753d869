"""One search from start to end: climb and then shrink, or on fair paths climb and then measure a rate."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean
from typing import NamedTuple

import numpy as np

from levis.algorithm.parameters import Parameters
from levis_checks.monitor.claim import F, G
from levis_checks.search.climbing import Climb, leaders, ranked
from levis_checks.search.evaluation import NEARNESS, OUT_OF_TIME, TOO_FEW_LEVELS, Evaluation, Form, Question
from levis_checks.search.examples import Example, Space
from levis_checks.search.results import ClosestCall, Counterexample, FailureRate, Falsification, Searched
from levis_checks.search.shrinking import Shrinker
from levis_checks.search.workers import Workers

LATE_STEP = 128
OVERTIME_SHARE = 0.1  # of the time, for shrinking what was found at its very end
CLIMBING_SHARE, RACING_SHARE = 0.4, 0.15  # of the budget on fair paths; the rest measures the rate
FINALISTS = 6
EVENTS = {
    G: "θ* was in every confidence ellipsoid (the event G)",
    F: "each martingale was within its Bernstein bound (the event F)",
}


class Progress(NamedTuple):
    stage: str
    examples: int
    tightness: float | None  # the highest so far


class Search:
    """Call `refute` or `measure`, and then `result`. The budget ends with `seconds` or with `examples`."""

    def __init__(self, question: Question, space: Space, seconds: float, examples: int | None, seed: int):
        self.progress = Progress("searching", 0, None)
        self._question, self._space, self._budget, self._seed = question, space, (seconds, examples), seed
        self._generator, self._began = np.random.default_rng(seed), time.time()
        self._climb, self._searched, self._judged = Climb(space, self._generator), Searched(), set[str]()
        self._lacking: dict[str, str] = {}
        self._first_failed: Evaluation | None = None
        self._counterexample: Counterexample | None = None
        self._rate: FailureRate | None = None

    def refute(self, workers: Workers) -> None:
        self._began = time.time()
        climbed = self._evaluate(workers, self._climb.examples(), 1.0)
        self._keep(next((found for found in climbed if found.violation), None), workers)

    def measure(self, workers: Workers, allowed: Callable[[Parameters], float]) -> None:
        """The rate is of runs that had no part in choosing the setting, and whose number is set before."""
        self._began = time.time()
        setting, runs = self._race(workers, self._finalists(workers))
        failed, failures, last = self._first_failed, list[bool](), None
        for found in self._evaluate(workers, islice(self._resampled([setting]), runs), 1.0):
            if found.cut_by == OUT_OF_TIME:
                break
            failed, last = found if found.violation and not any(failures) else failed, found
            failures.append(bool(found.violation))
        if last and last.parameters:
            described = self._question.describe(setting)
            self._rate = FailureRate.of(failures, allowed(last.parameters), setting.steps, described)
            if self._rate.low > self._rate.allowed or not self._rate.allowed:
                self._keep(failed, workers)

    def _finalists(self, workers: Workers) -> list[Example]:
        """The latest examples that failed, and those of the closest calls. One run may have been luck."""
        climb = self._climb
        failed = [f.example for f in self._evaluate(workers, climb.examples(), CLIMBING_SHARE) if f.violation]
        calls = ranked(call for form in climb.closest for call in leaders(climb.closest, form))
        examples = *failed[1 - FINALISTS :], *(call.evaluation.example for call in calls)
        return list({id(each): each for each in examples}.values())[:FINALISTS] or [self._space.first()]

    def _race(self, workers: Workers, settings: list[Example]) -> tuple[Example, int | None]:
        """The hardest setting, and three quarters of the runs of it that there seems to be time for."""
        self.progress, share = self.progress._replace(stage="measuring"), CLIMBING_SHARE + RACING_SHARE
        raced = list(self._evaluate(workers, self._resampled(settings), share))
        heats = ([found for found in raced if found.example.choices is each.choices] for each in settings)
        if not (heat := max(filter(None, heats), key=_hardness, default=None)):
            return settings[0], None
        work_left = sum(found.work for found in raced) * (1 - share) / RACING_SHARE
        runs = math.ceil(0.75 * work_left / fmean(found.work for found in heat))
        return heat[0].example, None if self._budget[0] == math.inf else runs

    def _resampled(self, settings: Sequence[Example]) -> Iterator[Example]:
        return (example.on_fair_path(self._generator) for example in cycle(settings))

    def _evaluate(self, workers: Workers, examples: Iterable[Example], share: float) -> Iterator[Evaluation]:
        """Until that share of the budget is spent."""
        seconds, most = self._budget
        workers.deadline = self._began + share * seconds
        left = None if most is None else max(0, math.floor(share * most) - self.progress.examples)
        for found in workers.evaluations(islice(examples, left)):
            self._climb.update(found)
            self._searched.add(found)
            self._judged |= found.judged
            self._lacking |= found.lacking if found.steps else {}
            self._first_failed = self._first_failed or (found if found.violation else None)
            best = max((r for r in (found.tightness, self.progress.tightness) if r is not None), default=None)
            self.progress = Progress(self.progress.stage, self.progress.examples + 1, best)
            yield found

    def _keep(self, found: Evaluation | None, workers: Workers) -> None:
        if not (found and found.violation):
            return
        self.progress = self.progress._replace(stage="shrinking")
        workers.deadline = max(workers.deadline, time.time() + OVERTIME_SHARE * self._budget[0])
        shrinker = Shrinker(found, found.violation, self._space, workers)
        shrinker.cut()
        if not self._space.fair:  # on fair paths, a simpler setting would have another rate
            shrinker.shrink(np.random.default_rng([self._seed, 1]))  # whatever was drawn ahead
        self._counterexample = Counterexample(
            **shrinker.violation._asdict(),
            steps=shrinker.best.steps,
            log10_probability=shrinker.best.log10_probability,
            example=self._question.describe(replace(shrinker.best.example, steps=shrinker.best.steps)),
            experiment=self._question.experiment(shrinker.best.example),
        )

    def result(self, name: str, *, interrupted: bool) -> Falsification:
        found, tightness = self._counterexample, self.progress.tightness
        if found:
            tightness = found.failure.observed / found.failure.bound if found.failure.bound > 0 else None
        reason = None if found else "it was interrupted" if interrupted else self._why_inconclusive()
        ids = [claim.id for claim in self._question.targets]
        forms = [form for id in ids for form in sorted(self._climb.closest) if form[0] == id]
        judged = [claim for claim in self._question.targets if not found or claim.id == found.claim]
        events = [
            each.id for each in self._question.events if any(each.id in claim.needs for claim in judged)
        ]
        return Falsification(
            claim=name,
            verdict="refuted" if found else "inconclusive" if reason else "survived",
            reason=reason,
            tightness=tightness,
            examples=self.progress.examples,
            seconds=time.time() - self._began,
            seed=self._seed,
            paths="fair" if self._space.fair else "chosen",
            events=[EVENTS.get(id, f"{id} held") for id in events],
            counterexample=found,
            failure_rate=self._rate,
            closest=[self._closest(form) for form in forms if form[1] != NEARNESS],
            never_judged=[id for id in ids if id not in self._judged],
            searched=self._searched,
        )

    def _why_inconclusive(self) -> str | None:
        if not self._searched.steps and set(self._searched.cut_short) <= {OUT_OF_TIME}:
            return "no example was finished in time"
        if not self._searched.steps and TOO_FEW_LEVELS in self._searched.cut_short:
            return "the claim reads a level that no run had: pin L with --levels"
        if lacking := sorted(self._lacking.keys() - self._judged):
            return f"{lacking[0]} could not be judged: {self._lacking[lacking[0]]}"
        if not self._judged:
            stated = "; ".join(filter(None, (claim.premises for claim in self._question.targets)))
            return f"no run met its premises{f' ({stated})' * bool(stated)} and had the records that it reads"
        return "no run was left to measure a rate on" if self._space.fair and not self._rate else None

    def _closest(self, form: Form) -> ClosestCall:
        call, *_ = calls = leaders(self._climb.closest, form)
        return ClosestCall(
            claim=form[0],
            form=form[1],
            tightness=call.ratio,
            **call.point._asdict(),
            late_tightness=next((each.ratio for each in calls if each.point.t >= LATE_STEP), None),
            family=call.evaluation.example.family,
            example=self._question.describe(replace(call.evaluation.example, steps=max(1, call.point.t))),
            series=call.evaluation.histories[form],
        )


def _hardness(runs: Sequence[Evaluation]) -> tuple[float, float]:
    return fmean(bool(found.violation) for found in runs), fmean(found.tightness or 0.0 for found in runs)
