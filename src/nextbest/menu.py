"""The kinds of measurement to choose among."""

from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(frozen=True)
class Test:
    """One way to measure an alternative. `cost` and `noise_sd` are a number, an array or a column's name.

    A `proxy` may be biased, on another scale or worthless: how it relates to the real outcome is learnt. Any other
    test measures the real outcome, and differs only in cost and noise. `value` names a column of its results so far.
    `minimize` is whether lower is better for a proxy, if that differs from the outcome. Results can overrule it.
    """

    name: str
    cost: Any = 1
    noise_sd: Any = None
    proxy: bool = False
    value: str | None = None
    minimize: bool | None = None

    __test__: ClassVar[bool] = False  # or pytest would collect it from users' test files

    @property
    def columns(self) -> list[str]:
        """Those that hold its cost and its noise."""
        return [name for name in (self.cost, self.noise_sd) if isinstance(name, str)]
