"""Works out a result from a campaign's trials."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nextbest.beliefs.base import Posterior
from nextbest.goals.aim import LEVEL, Choice, Whole
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.stopping.base import Stop
from nextbest.study import spending
from nextbest.study.alternatives import Listed
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted, some
from nextbest.study.disputes import Dispute, dispute_notes, disputes_in
from nextbest.study.ledger import PENDING, trial_name
from nextbest.study.naming import Namer
from nextbest.study.replay import moot
from nextbest.study.result import Failure, Option, Result, Standing

_RUNNERS_UP = 5
_NAMED = 5
_CLEARLY_WORSE = 3.0  # posterior standard deviations beyond the tolerance


@dataclass(frozen=True)
class Standings:
    """Every alternative's posterior, in the outcome's own sign."""

    alternatives: Listed
    posterior: Posterior
    sign: float
    counts: Ints
    chosen: Flags
    namer: Namer
    disputes: Sequence[Dispute] = ()  # of the real outcome

    def figures(self, indices: Ints) -> tuple[Floats, Floats, Floats]:
        estimate = self.sign * self.posterior.mean[indices] + 0.0
        if not self.posterior.has_scale:
            reach = np.where(self.posterior.sd[indices] > 0, np.inf, 0.0)
            estimate, low, high = np.where(self.counts[indices], estimate, np.nan), estimate - reach, estimate + reach
        else:
            low, high = np.sort(self.sign * np.array(self.posterior.interval(indices, LEVEL)), axis=0)
        below, above = self.disagreement[:, indices]
        return estimate, low - below, high + above

    @cached_property
    def disagreement(self) -> Floats:
        """How far each alternative's exact results reach below its estimate, and above it."""
        reach = np.zeros((2, len(self.counts)))
        for dispute in self.disputes:
            index, estimate = dispute.alternative, self.sign * self.posterior.mean[dispute.alternative]
            reach[:, index] = np.maximum(reach[:, index], [estimate - dispute.low, dispute.high - estimate])
        return reach

    def of(self, indices: Ints) -> list[Standing]:
        columns = [column.tolist() for column in (indices, *self.figures(indices), self.counts[indices])]
        columns.append(list(map(self.namer.description, columns[0])))
        return [
            Standing(self.alternatives.id(index), self.alternatives.get(index), *figures)
            for index, *figures in zip(*columns, strict=True)
        ]

    def __call__(self) -> dict[str, Any]:
        size = len(self.alternatives)
        figures: dict[str, Any] = dict(zip(("estimate", "low", "high"), self.figures(np.arange(size)), strict=True))
        figures |= {"n_observations": self.counts, "chosen": self.chosen}
        cells = [self.namer.cells(index) for index in range(size)]
        names = dict.fromkeys(name for row in cells for name in row)
        own = {
            f"{name} (given)" if name in (*figures, "id") else name: [row.get(name) for row in cells] for name in names
        }
        return {"id": self.alternatives.ids, **own, **figures}


@dataclass(frozen=True, kw_only=True)
class Verdict(Choice):
    """The best choice under the posterior of some results, or the one that a guarantee certifies."""

    posterior: Posterior
    counts: Ints
    stop: Stop | None


def decide(campaign: Campaign, *, stop: Stop | None = None, first: int | None = None) -> Verdict:
    """Decide on all the results, or on the `first` so many. Classical policies too get the pooled posterior."""
    plan = replace(campaign.plan, policy=replace(campaign.plan.policy, pooled=True))
    search = campaign.fit(plan, first=first, with_rules=stop is None)
    stop, eligible, counts = stop or search.stop, search.goal.eligible, search.counts()
    posterior = search.posterior()
    tolerance = float(campaign.problem.tolerance or 0.0)
    choice = plan.aim.choose(posterior, eligible, counts, tolerance, stop.certified if stop else None)
    choice = replace(choice, notes=[*choice.notes, *search.notes()])
    return Verdict(**vars(choice), posterior=posterior, counts=counts, stop=stop)


def summarise(campaign: Campaign, stop: Stop | None = None) -> Result:
    """`stop` is why a run ended. Without it, the stopping rules are asked."""
    problem, ledger, alternatives = campaign.problem, campaign.ledger, campaign.alternatives
    verdict = decide(campaign, stop=stop)
    disputes = disputes_in(campaign)
    of_real = [dispute for dispute in disputes if not ledger.proxy[dispute.test]]
    standings = Standings(
        alternatives, verdict.posterior, problem.sign, verdict.counts, verdict.chosen, Namer(campaign), of_real
    )
    places = int(verdict.chosen.sum())
    chosen, runners_up = standings.of(verdict.ranking[:places]), standings.of(verdict.ranking[places:][:_RUNNERS_UP])
    answer: dict[str, Any] = {
        "best": [standing.alternative for standing in chosen],
        "best_id": [standing.id for standing in chosen],
        "estimate": [standing.estimate for standing in chosen],
        "interval": [(standing.low, standing.high) for standing in chosen],
    }
    if problem.goal is None:
        nothing = {"estimate": problem.fallback, "interval": (problem.fallback, problem.fallback)}
        answer = {name: values[0] if values else nothing.get(name) for name, values in answer.items()}
    options = [_option(whole, standings) for whole in verdict.wholes]
    if options:
        answer |= {"estimate": options[0].estimate, "interval": (options[0].low, options[0].high)}
        if verdict.wholes[0].members is None:
            answer |= {"best": verdict.wholes[0].label, "best_id": options[0].name}
    failures = [
        Failure(trial_name(trial), alternatives.id(ledger.alternative[trial]), error)
        for trial, error in ledger.errors.items()
    ]
    reason, notes = _stop_and_notes(campaign, verdict, failures)
    return Result(
        **answer,
        **vars(verdict.odds),
        chosen=chosen,
        runners_up=runners_up,
        n_observations=len(ledger.order),
        n_pending=ledger.status.count(PENDING),
        failures=failures,
        set_aside=[alternatives.id(index) for index in ledger.set_aside],
        stop_reason=reason,
        guarantee_reached=None if problem.confidence is None else reason == "confidence",
        confidence=problem.confidence,
        tolerance=float(problem.tolerance or 0.0),
        notes=[*notes, *dispute_notes(campaign, disputes), *verdict.notes],
        seed=problem.seed or 0,
        columns=standings,
        cost=spending.total(ledger, campaign.plan.menu),
        tests=spending.by_test(ledger, campaign.plan.menu),
        options=options,
        chooses=campaign.plan.aim.noun,
    )


def _option(whole: Whole, standings: Standings) -> Option:
    estimate, low, high = (standings.sign * value + 0.0 for value in (whole.estimate, whole.low, whole.high))
    low, high = sorted((low, high))
    if not standings.posterior.has_scale:
        estimate, low, high = np.nan, -np.inf, np.inf
    if whole.members is None:
        if standings.disputes and low == high:
            low, high = -np.inf, np.inf
        return Option(str(whole.label), [], [], estimate, low, high, whole.probability_best)
    below, above = standings.disagreement[:, whole.members].sum(axis=1).tolist()
    low, high = low - below, high + above
    ids = list(map(standings.alternatives.id, whole.members.tolist()))
    return Option(" → ".join(whole.label), whole.label, ids, estimate, low, high, whole.probability_best)


def _stop_and_notes(campaign: Campaign, verdict: Verdict, failures: list[Failure]) -> tuple[str | None, list[str]]:
    ledger, stop = campaign.ledger, verdict.stop
    reason, notes = (stop.reason, [stop.note] * bool(stop.note)) if stop else (None, [])
    barred = ledger.flags([*ledger.given_up, *moot(campaign.problem, campaign.plan, ledger)])
    open_to_measure = verdict.ranking[~barred[verdict.ranking]]
    if reason is None and (campaign.plan.model.exact & (verdict.counts > 0))[open_to_measure].all():
        reason = "exhausted"
    if failures:
        first = failures[0]
        notes.append(
            f"{counted(len(failures), 'trial')} failed. The first was {first.trial}, of {first.id}: {first.error}"
        )
    if reason == "exhausted" and ledger.given_up and not len(open_to_measure):
        reason = "failures"
    if dropped := sorted({*ledger.given_up} - {*ledger.set_aside}):
        notes.append(f"No longer measured, after many failures in a row: {_names(campaign, dropped)}.")
    if ledger.set_aside:
        notes.append(f"Set aside, because every trial failed: {_names(campaign, ledger.set_aside)}.")
    if campaign.problem.confidence is not None and (suspects := _failing_contenders(campaign, verdict)):
        notes.append(f"Failed trials can bias the estimates of {_names(campaign, suspects)}, so there is no guarantee.")
        reason = "failures" if reason == "confidence" else reason
    return reason, notes


def _failing_contenders(campaign: Campaign, verdict: Verdict) -> list[int]:
    """Those that could be the best had their failed trials been as good as any result, for failures may hide that."""
    ledger, mean, sd = campaign.ledger, verdict.posterior.mean, verdict.posterior.sd
    failed = np.bincount([ledger.alternative[trial] for trial in ledger.errors], minlength=len(mean))
    if not failed.any() or not len(ledger.real):
        return []
    reach = _CLEARLY_WORSE * sd
    hidden = np.maximum(
        np.nanmax(campaign.problem.sign * np.array(ledger.value)[ledger.real]) - mean, reach * np.sqrt(verdict.counts)
    )
    hopeful = mean + reach + hidden * failed / np.maximum(failed + verdict.counts, 1)
    weakest = mean[verdict.chosen].min() if verdict.chosen.sum() == campaign.plan.size else campaign.plan.floor
    near = (failed > 0) & (hopeful + (campaign.problem.tolerance or 0.0) >= weakest)
    near[list(ledger.given_up)] = True
    return [int(index) for index in verdict.ranking[near[verdict.ranking]]]


def _names(campaign: Campaign, indices: list[int]) -> str:
    return some(list(map(campaign.alternatives.id, indices)), _NAMED)
