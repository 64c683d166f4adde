"""What the sections of a study's report share."""

from dataclasses import dataclass

import numpy as np

from nextbest.goals import Above
from nextbest.numerics.arrays import Ints
from nextbest.study import presentation
from nextbest.study.campaign import Campaign
from nextbest.study.result import Result
from nextbest.study.summary import Standings, decide
from nextbest.tables.cells import shortened

_MEANS = {"binary": "success rate", "count": "mean count", "duration": "mean duration"}


@dataclass(frozen=True)
class Findings:
    campaign: Campaign
    result: Result
    standings: Standings
    ranking: Ints  # the eligible alternatives: the chosen first, then by estimate

    @classmethod
    def of(cls, campaign: Campaign, result: Result) -> "Findings":
        standings, ranking = result.columns, decide(campaign).ranking
        assert isinstance(standings, Standings)
        # The choice that a run certified need not be the one that a fresh decision makes.
        return cls(campaign, result, standings, ranking[np.argsort(~standings.chosen[ranking], kind="stable")])

    @property
    def has_answer(self) -> bool:
        return bool(presentation.rows(self.result))

    @property
    def subject(self) -> str:
        """What is measured."""
        return "link" if self.result.chooses == "route" else "alternative"

    @property
    def standing_header(self) -> tuple[str, ...]:
        return self.subject, "estimate", "95% interval", f"{self.result.real_tests} results".lstrip()

    @property
    def quantity(self) -> str:
        """What is estimated for each alternative."""
        problem = self.campaign.problem
        usual = "time" if self.result.chooses == "route" else "value"
        return shortened(problem.value, 24) if problem.value else _MEANS.get(problem.outcome, usual)

    @property
    def total(self) -> str:
        """What is estimated for each route or decision."""
        if self.result.chooses == "route":
            return f"total {self.quantity}"
        return "loss" if self.campaign.problem.minimize else "payoff"

    @property
    def not_chosen(self) -> str:
        return "measured" if self.result.chooses == "decision" else "not chosen"

    @property
    def direction(self) -> str:
        return "lower is better" if self.campaign.problem.minimize else "higher is better"

    @property
    def bar(self) -> tuple[str, float] | None:
        """The name and the value of what an alternative must beat to be chosen."""
        problem = self.campaign.problem
        if isinstance(problem.goal, Above):
            return "threshold", float(problem.goal.threshold)
        return None if problem.fallback is None else ("fallback", float(problem.fallback))


def some_of(shown: int, total: int, end: str = "first") -> str:
    """How a caption ends, so that a table never passes for complete when it is not."""
    return f"({total:,})" if shown == total else f"(the {end} {shown:,} of {total:,})"
