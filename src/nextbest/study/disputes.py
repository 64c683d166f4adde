"""Results that are said to have no noise, and yet disagree. They are all kept, and averaged."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from nextbest.study import checks
from nextbest.study.campaign import Campaign
from nextbest.study.display import some
from nextbest.study.ledger import trial_name
from nextbest.study.menu import noise_sd_of

_NAMED = 3
_ROUNDING = 1e-9  # a spreadsheet that saves a number again may keep only ten digits


@dataclass(frozen=True)
class Dispute:
    alternative: int
    test: int
    trials: list[int]
    low: float
    high: float


def disputes_in(campaign: Campaign) -> list[Dispute]:
    problem, ledger = campaign.problem, campaign.ledger
    noises = [noise_sd_of(test, problem) for test in problem.tests] or [problem.noise_sd]
    if all(sd is None or (isinstance(sd, int | float) and sd) for sd in noises):
        return []
    told = np.setdiff1d(ledger.told, list(ledger.sd))  # a result with a standard error does not claim to be exact
    slots = (np.array(ledger.alternative) * len(noises) + np.array(ledger.test))[told]
    order = np.argsort(slots, kind="stable")
    told, values = told[order], np.array(ledger.value)[told[order]]
    slots, starts, counts = np.unique(slots[order], return_index=True, return_counts=True)
    if len(slots) == len(told):
        return []
    low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    menu, alternatives = campaign.menu, campaign.alternatives
    noise = menu.noise.T.ravel() if menu else checks.per_alternative("noise_sd", problem.noise_sd, alternatives)
    return [
        Dispute(*divmod(int(slots[at]), len(noises)), told[starts[at] :][: counts[at]].tolist(), low[at], high[at])
        for at in np.flatnonzero((noise[slots] == 0) & (high - low > _ROUNDING * np.abs(high)))
    ]


def dispute_notes(campaign: Campaign, disputes: list[Dispute]) -> list[str]:
    def described(dispute: Dispute) -> str:
        results = [f"{campaign.ledger.value[trial]:.12g} in {trial_name(trial)}" for trial in dispute.trials]
        test = f"{tests[dispute.test].name}: " if (tests := campaign.problem.tests) else ""
        return f"{campaign.alternatives.id(dispute.alternative)} ({test}{some(results, _NAMED)})"

    if not disputes:
        return []
    return [
        f"Results that should be exact (noise 0) disagree for {some(list(map(described, disputes)), _NAMED)}. All are "
        "kept and averaged, and the probabilities do not allow for it. If one is wrong, use correct or retract."
    ]


def notes_on_new(campaign: Campaign, names: Collection[str]) -> list[str]:
    """On the disputes that these trials, just told, are part of."""
    names = set(names)
    own = [dispute for dispute in disputes_in(campaign) if not names.isdisjoint(map(trial_name, dispute.trials))]
    return dispute_notes(campaign, own)
