"""Where a study stands, in plain words."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any

from nextbest.study import outlook
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted, figure, some
from nextbest.study.naming import Namer
from nextbest.study.problem import OWN_POLICY
from nextbest.study.result import Result
from nextbest.study.summary import summarise
from nextbest.study.trial import Trial, view

_USUAL_BATCH = 8
_NAMED = 8


@dataclass(frozen=True, repr=False)
class Status:
    result: Result
    why_not_best_result: str | None  # why the best single result is not the choice, if it is not
    pending: list[Trial]
    excluded: list[str]
    n_alternatives: int
    n_unmeasured: int  # of those that may be chosen
    batch: int
    descriptions: dict[str, str]  # of the pending trials' alternatives, by their ids
    expected_gain: float  # from `batch` more trials, beyond those pending; infinite while it cannot be told

    def to_dict(self) -> dict[str, Any]:
        """The fields of the result, and those of the status beside them."""
        own = {name: value for name, value in vars(self).items() if name not in ("result", "descriptions")}
        gain = self.expected_gain if math.isfinite(self.expected_gain) else None
        return self.result.to_dict() | own | {"pending": [t.to_dict() for t in self.pending], "expected_gain": gain}

    def __repr__(self) -> str:
        unmeasured = f"{self.n_unmeasured:,} of {counted(self.n_alternatives, 'alternative')}"
        waiting, tests = list(map(self._named, self.pending)), self.result.real_tests
        sentences = [
            self.why_not_best_result,
            f"Without {f'any {tests}' if tests else 'a'} result so far: {unmeasured}." if self.n_unmeasured else None,
            f"Excluded: {some(self.excluded, _NAMED)}." if self.excluded else None,
            f"Pending: {some(waiting, _NAMED)}." if waiting else "Nothing is pending.",
            self._outlook(),
        ]
        return "\n".join([repr(self.result), "", *(textwrap.fill(text, 100) for text in sentences if text)])

    def _named(self, trial: Trial) -> str:
        subject = ": ".join(filter(None, (trial.alternative_id, self.descriptions[trial.alternative_id])))
        return f"{trial.id} ({', '.join(filter(None, (subject, trial.test)))})"

    def _outlook(self) -> str | None:
        loss, gain = self.result.expected_loss, self.expected_gain
        if self.result.stop_reason == "exhausted":
            return "Nothing is left to measure."
        if math.isinf(loss):
            results = f"{self.result.real_tests} results".lstrip()
            return f"It is too early to say what another batch would gain: that needs a few {results} that differ."
        if math.isinf(gain):
            return None
        batch = f"Another {counted(self.batch, 'trial')}" + ", after those pending," * bool(self.pending)
        if gain <= loss / 100:
            return f"{batch} would be unlikely to improve the choice."
        return (
            f"{batch} would improve the choice by about {figure(gain, gain)} on average. That is {gain / loss:.0%} of "
            "the expected loss, which is how far the choice is likely to fall short of the true best."
        )


def status_of(campaign: Campaign, batch: int | None) -> Status:
    ledger, result = campaign.ledger, summarise(campaign)
    pending = [view(campaign, trial) for trial in ledger.pending]
    batch = batch or len(pending) or _USUAL_BATCH
    gain = math.inf
    if math.isfinite(result.expected_loss) and campaign.problem.policy != OWN_POLICY:
        # The two are worked out in different ways, and no batch can gain more than there is to lose.
        gain = min(outlook.expected_gain(campaign, batch), result.expected_loss)
    excluded, namer = sorted(ledger.excluded), Namer(campaign)
    waiting = {ledger.alternative[trial] for trial in ledger.pending}
    return Status(
        result=result,
        why_not_best_result=outlook.lucky_result(campaign, result),
        pending=pending,
        excluded=list(map(campaign.alternatives.id, excluded)),
        n_alternatives=len(ledger.results),
        n_unmeasured=ledger.results.count(0) - sum(not ledger.results[index] for index in excluded),
        batch=batch,
        descriptions={campaign.alternatives.id(index): namer.description(index) for index in waiting},
        expected_gain=gain,
    )
