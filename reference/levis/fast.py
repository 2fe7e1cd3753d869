"""`levis.fast`, the compiled engine with the events G and F judged on its runs. It loads on first use."""

from importlib import import_module
from typing import Any

__all__ = ["Engine", "Reading", "Result", "run"]  # noqa: F822


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("levis_checks.engines.monitored"), name)
