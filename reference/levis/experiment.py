"""What a run is a run of. This is also what the first line of a trace says."""

from dataclasses import dataclass, replace

from levis.algorithms import require_algorithm
from levis.model import Instance
from levis.parameters import Parameters


@dataclass(frozen=True, eq=False)
class Experiment:
    """An algorithm with its parameters, on an instance."""

    instance: Instance
    parameters: Parameters
    algorithm: str = "levis++"
    tight: bool = False  # the radius is not the algorithm's own, but the least that contains θ*

    def __post_init__(self) -> None:
        require_algorithm(self.algorithm)
        if self.tight:  # the tight radius has no scale, and a trace could not record one
            object.__setattr__(self, "parameters", replace(self.parameters, radius_scale=1.0))

    @property
    def radius_label(self) -> str | float:
        """`paper`, `tight`, or the scale."""
        scale = self.parameters.radius_scale
        return "tight" if self.tight else "paper" if scale == 1 else scale
