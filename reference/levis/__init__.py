"""LEVIS++ (arXiv 2402.08998), written to be read beside the paper.

The names below are the public API, which `docs/python.md` describes. Submodules are internal.
"""

from levis.agent import LevisPlusPlus
from levis.empirical_radius import EmpiricalRadius
from levis.errors import InputError, UncertifiedError
from levis.events import Accuracy, Plan, Step, Sweep
from levis.experiment import Experiment
from levis.formats.instance_file import save_instance
from levis.given.restoring import solve
from levis.home import Moments
from levis.instances.arrays import from_kernels, from_table
from levis.instances.catalogue import load_instance
from levis.instances.toy_text import LiveEnvironment, from_gymnasium
from levis.model import Instance, Task
from levis.optimal import Solution
from levis.parameters import Parameters, choose_parameters
from levis.radius import Observation
from levis.running import run
from levis.simulation import Outcome, simulate

__all__ = [
    "Accuracy",
    "EmpiricalRadius",
    "Experiment",
    "InputError",
    "Instance",
    "LevisPlusPlus",
    "LiveEnvironment",
    "Moments",
    "Observation",
    "Outcome",
    "Parameters",
    "Plan",
    "Solution",
    "Step",
    "Sweep",
    "Task",
    "UncertifiedError",
    "choose_parameters",
    "from_gymnasium",
    "from_kernels",
    "from_table",
    "load_instance",
    "run",
    "save_instance",
    "simulate",
    "solve",
]
