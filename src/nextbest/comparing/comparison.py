"""What `compare` returns."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nextbest.comparing.estimates import Interval, mean_and_interval, needed_to_match, share_and_interval
from nextbest.comparing.setting import Setting
from nextbest.comparing.worlds import Worlds, sampler
from nextbest.errors import InputError, nearest
from nextbest.numerics.arrays import Floats
from nextbest.study import checks
from nextbest.study.result import for_json
from nextbest.tables.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Score:
    """One policy at one budget. Intervals are 95% ones, and the last four fields are paired with a reference policy."""

    policy: str
    budget: float
    n_observations: float
    loss: float
    loss_interval: Interval
    probability_correct: float
    probability_correct_interval: Interval
    probability_good: float  # within the tolerance
    probability_good_interval: Interval
    difference: float  # this loss less the reference's
    difference_interval: Interval
    to_match: float  # the observations that this policy needs for the reference's loss at this budget
    to_match_interval: Interval


@dataclass(frozen=True, eq=False)
class Comparison:
    policies: list[str]
    budgets: list[float]  # ascending; ∞ where only a stopping rule ends a search
    losses: Floats  # by policy, budget and replication
    observations: Floats
    setting: Setting

    @property
    def replications(self) -> int:
        return int(self.losses.shape[2])

    @property
    def seed(self) -> int:
        return self.setting.problem.seed or 0

    @property
    def tolerance(self) -> float:
        return float(self.setting.problem.tolerance or 0.0)

    @property
    def notes(self) -> list[str]:
        return self.setting.notes

    @cached_property
    def scores(self) -> list[Score]:
        """Every policy at every budget, against the first policy."""
        return [self.score(policy, budget) for budget in self.budgets for policy in self.policies]

    def score(self, policy: str, budget: float | None = None, *, against: str | None = None) -> Score:
        """By default at the largest budget, and against the first policy."""
        if budget is not None and budget not in self.budgets:
            raise InputError(f"There is no budget {budget!r} in this comparison, only {self.budgets}.")
        row, column = self._place(policy), -1 if budget is None else self.budgets.index(budget)
        loss, reference = self.losses[row, column], self.losses[self._place(against or self.policies[0]), column]
        observations, (mean, (low, high)) = self.observations[row].mean(axis=1), mean_and_interval(loss)
        return Score(
            policy,
            self.budgets[column],
            float(observations[column]),
            mean,
            (max(low, 0.0), high),
            *share_and_interval(loss == 0),
            *share_and_interval(loss <= self.tolerance),
            *mean_and_interval(loss - reference),
            *needed_to_match(observations, self.losses[row], reference),
        )

    def truth(self, replication: int) -> Floats:
        """The true means of one replication."""
        return np.asarray(self._world(replication).mean[0])

    def sampler(self, replication: int) -> Callable[[int], float]:
        """A function from an alternative's index to its next observation, as every policy met them."""
        return sampler(self._world(replication), 0)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. What is infinite is None."""
        about = {"problem": self.setting.description, "n_alternatives": self.setting.scenario.size}
        about |= {name: getattr(self, name) for name in ("policies", "budgets", "replications", "seed", "tolerance")}
        return dict(for_json(about | {"scores": self.scores, "notes": self.notes}))

    def to_frame(self) -> Any:
        """The scores as a pandas frame."""
        try:
            import pandas
        except ImportError:
            raise InputError("to_frame needs pandas. Install it, or use to_dict.") from None
        return pandas.DataFrame(map(asdict, self.scores))

    def plot(self, path: FilePath | None = None) -> "Figure":
        """Loss and probability of correct selection against observations. `path` is a .png, .svg or .pdf to write."""
        from nextbest.comparing.plot import plotted

        return plotted(self, path)

    def __repr__(self) -> str:
        from nextbest.comparing.display import as_text

        return as_text(self)

    def _place(self, policy: str) -> int:
        if policy not in self.policies:
            raise InputError(f"There is no policy {policy!r} in this comparison.{nearest(str(policy), self.policies)}")
        return self.policies.index(policy)

    def _world(self, replication: int) -> Worlds:
        replication = checks.whole("replication", replication, least=0, most=self.replications - 1)
        return self.setting.scenario.worlds(self.seed, 1.0, replication, 1)
