"""The two ways in which the package declines to answer."""

from importlib.util import find_spec
from typing import Any


class InputError(ValueError):
    """The input is wrong or past a limit. The message names the field and the cause."""


class UncertifiedError(ArithmeticError):
    """An inner minimization has no certificate. `problem` holds it, as `levis minimize` reads it."""

    def __init__(self, message: str, problem: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.problem = problem


def require_extra(extra: str, *modules: str) -> None:
    """Refuse to go on unless the modules that the optional `extra` installs are present."""
    for module in modules:
        if find_spec(module) is None:
            raise InputError(
                f"this needs {module}, from the '{extra}' extra: "
                f'run pip install ".[{extra}]" in a clone of levis'
            )
