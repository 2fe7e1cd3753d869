"""What a run asks of a learner, and what a learner may add.

A learner is any class like this one. It subclasses nothing.

    class Mine:
        def __init__(self, task, parameters, generator): ...
        def act(self, state): ...
        def observe(self, state, action, next_state): ...

A run records each of its transitions. All the rest is optional: the class attributes of `Traits`, and these.

    q_values     [S][A]. Putting a new array there is a plan.
    parameters   Its own `Parameters`. Each plan is checked with the B, L and ρ that they then hold.
    confidence_set   The θ̂, Σ and β of its last plan, for the claim `ellipsoid-containment`.
    attach       A method that takes the run's listener, minimizer and radius schedule. To the listener it
                 may report its own `Step`, `Sweep` and `Plan`, which can say more than the run's.
    see_model    A method that is shown the `Instance`, θ* included. It is for controls, such as `optimal`.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from levis.algorithm.parameters import HorizonParameters, Parameters, choose_parameters
from levis.algorithm.radius import MakeSchedule
from levis.errors import InputError

LearnerClass = type[Any]
PARAMETERS = tuple(field.name for field in fields(Parameters))
READABLE = tuple(field.name for field in fields(HorizonParameters))


class Traits(NamedTuple):
    """The class attributes that a learner may declare, with their defaults."""

    claims: tuple[str, ...] = ()  # the ids or groups of those that apply, beyond those that fit every learner
    waived: tuple[str, ...] = ()  # the exceptions
    reads: tuple[str, ...] = PARAMETERS  # the parameters that it uses
    choose_parameters: Callable[..., Parameters] = choose_parameters  # its defaults
    valid_radii: Mapping[str, MakeSchedule] | None = None  # None unless it plans on an ellipsoid
    covered_levels: slice = slice(None)  # the regressions that trigger plans, and that the radius covers

    @property
    def takes_schedule(self) -> bool:
        """Whether `tight` and other radius schedules mean anything to it."""
        return self.valid_radii is not None


def traits_of(learner: LearnerClass) -> Traits:
    traits = Traits(**{name: getattr(learner, name) for name in Traits._fields if hasattr(learner, name)})
    reads: object = traits.reads
    if not (isinstance(reads, tuple | list | set | frozenset) and all(name in READABLE for name in reads)):
        raise InputError(f"reads = {reads!r:.80} must be a tuple of names among {', '.join(READABLE)}")
    return traits
