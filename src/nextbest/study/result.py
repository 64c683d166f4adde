"""The answer: what to choose, how sure that is, and why the measuring stopped."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

    from nextbest.study.spending import TestUse


@dataclass(frozen=True)
class Standing:
    """Where one alternative stands. `low` to `high` is a 95% posterior interval for its true value."""

    id: str
    alternative: Any
    estimate: float
    low: float
    high: float
    n_observations: int
    description: str = ""  # such as "beds=15", where the id alone says little

    @property
    def label(self) -> str:
        return labelled(self.id, self.description)


def labelled(name: str, description: str) -> str:
    return f"{name} ({description})" if description else name


@dataclass(frozen=True)
class Option:
    """A route, or one of a `Decision`'s decisions, with a 95% posterior interval for its true value."""

    name: str
    nodes: list[str]  # of a route, in order
    ids: list[str]  # of its links
    estimate: float
    low: float
    high: float
    probability_best: float


@dataclass(frozen=True)
class Failure:
    trial: str
    id: str
    error: str


@dataclass(frozen=True, repr=False)
class Result:
    """For `Top` and `Above`, `best`, `best_id`, `estimate` and `interval` are lists, best first.

    For a `Route`, `best` and `best_id` list its links in order, and `estimate` and `interval` are of their total.

    The probabilities and the expected loss are posterior figures. `guarantee_reached` is the frequentist promise that
    `confidence` asks for, and None if it was not asked for.
    """

    best: Any  # None when the fallback wins
    best_id: Any
    estimate: Any
    interval: Any
    probability_best: float
    probability_good: float  # that the choice is within the tolerance of the best
    expected_loss: float  # in the outcome's units; infinite until the size of differences is known
    chosen: list[Standing]
    runners_up: list[Standing]
    n_observations: int
    n_pending: int
    failures: list[Failure]
    set_aside: list[str]  # the ids of alternatives that only ever failed
    stop_reason: str | None  # None while there is no reason to stop
    guarantee_reached: bool | None
    confidence: float | None
    tolerance: float
    notes: list[str]
    seed: int
    columns: Callable[[], dict[str, Any]] = field(compare=False)  # every alternative's standing, in input order
    cost: float = 0.0  # of the trials asked for and not cancelled; without tests, their number
    tests: list["TestUse"] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)  # for a Route or a Decision: the choice, then its rivals
    chooses: str = "alternative"  # or "route", or "decision"

    @property
    def n_failed(self) -> int:
        return len(self.failures)

    @property
    def real_tests(self) -> str:
        """The tests that measure the outcome itself, such as "assay", if there are proxies too. Otherwise empty."""
        real = [use.name for use in self.tests if not use.proxy]
        return " or ".join(real) if len(real) < len(self.tests) else ""

    def to_frame(self) -> "pandas.DataFrame":
        """One row per alternative, in input order. Needs pandas; `columns()` gives the same as a dict of arrays."""
        try:
            import pandas
        except ImportError:
            raise ImportError("to_frame needs pandas: pip install pandas. Or use result.columns().") from None
        return pandas.DataFrame(self.columns())

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints: alternatives are ids, and numbers that are not finite are None."""
        names = [field.name for field in fields(self) if field.name not in ("columns", "best_id")]
        plain = {name: for_json(getattr(self, name)) for name in names[1:]}
        return {"best": self.best_id, **plain, "n_failed": self.n_failed}

    def __repr__(self) -> str:
        from nextbest.study.presentation import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from nextbest.study.presentation import as_html

        return as_html(self)


def for_json(value: Any) -> Any:
    """Without the user's own objects, and with None for numbers that are not finite."""
    if is_dataclass(value):
        return {name: for_json(part) for name, part in vars(value).items() if name != "alternative"}
    if isinstance(value, dict):
        return {name: for_json(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [for_json(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
