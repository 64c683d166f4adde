"""What to measure next when measurements are noisy and costly, which option to pick, and when to stop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nextbest.auditing import audit as audit
    from nextbest.auditing import guard as guard
    from nextbest.comparing import compare as compare
    from nextbest.errors import InputError as InputError
    from nextbest.goals import Above as Above
    from nextbest.goals import Decision as Decision
    from nextbest.goals import Route as Route
    from nextbest.goals import Top as Top
    from nextbest.menu import Test as Test
    from nextbest.prior import Prior as Prior
    from nextbest.run.select import select as select
    from nextbest.study.result import Result as Result
    from nextbest.study.study import Study as Study
    from nextbest.study.trial import Trial as Trial
    from nextbest.tables import Grid as Grid
    from nextbest.tables import read_wide as read_wide
    from nextbest.tuning import Tuner as Tuner

# Loaded on first use, so that the command line starts without NumPy.
_HOMES = {
    "Above": "goals",
    "Decision": "goals",
    "Grid": "tables",
    "InputError": "errors",
    "Prior": "prior",
    "Result": "study.result",
    "Route": "goals",
    "Study": "study.study",
    "Test": "menu",
    "Top": "goals",
    "Trial": "study.trial",
    "Tuner": "tuning",
    "audit": "auditing",
    "compare": "comparing",
    "guard": "auditing",
    "read_wide": "tables",
    "select": "run.select",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nextbest' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"nextbest.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
