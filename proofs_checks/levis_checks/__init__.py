"""Everything that judges LEVIS++: the paper's claims on a run, and the replay of other programs' traces.

The names below and the module `levis_checks.conformance` are the public API, which `docs/python.md`
describes. They load on first use, so that `levis --help` does not wait for the numerical libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from levis_checks.auditing import Audit, audit
    from levis_checks.judging.auditor import Auditor
    from levis_checks.judging.verdicts import ClaimResult, ViolationError
    from levis_checks.oracle.verification import Verification, verify
    from levis_checks.tight import TightRadius
    from levis_checks.tolerances import Tolerances

_HOMES = {
    "Audit": "auditing",
    "Auditor": "judging.auditor",
    "ClaimResult": "judging.verdicts",
    "TightRadius": "tight",
    "Tolerances": "tolerances",
    "Verification": "oracle.verification",
    "ViolationError": "judging.verdicts",
    "audit": "auditing",
    "verify": "oracle.verification",
}
__all__ = [
    "Audit",
    "Auditor",
    "ClaimResult",
    "TightRadius",
    "Tolerances",
    "Verification",
    "ViolationError",
    "audit",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
