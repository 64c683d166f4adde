"""Stop once the choice is within the tolerance of the best, with a stated confidence, whatever the true means.

A rival is ruled out in either of two ways. *Bounds*: its upper bound is within the tolerance of the choice's lower
bound, which is cheap for distant rivals, because only the true best's upper bound has to be right. *Pairs*: their
differences, replication by replication, say so directly, which is cheap for close rivals and gains from common random
numbers. docs/guarantee.md has the proof.
"""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Model
from nextbest.beliefs.history import END, History
from nextbest.beliefs.tally import Tally, new_tally
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import record
from nextbest.stopping.base import Situation, Stop
from nextbest.stopping.evidence import BoundedEvidence, Evidence, NormalEvidence

# None of these affects validity, only cost. Effect sizes are a mean over a standard deviation.
_PAIRED, _UPPER, _LOWER = NormalEvidence(12.0), NormalEvidence(1.5), NormalEvidence(16.0)
_MOST_RISK_FOR_BOUNDS = 0.7  # approached as the field grows
_RISK_FOR_LOWER_BOUNDS = 0.2  # of that
_CHOICE_AHEAD = 3.5

# With skewed outputs, a few results can miss the rare ones that decide the mean.
_SKEWED_CHOICE_NEEDS = 200
_SKEWED_RIVAL_NEEDS = 50  # only if its rare results are good ones
_SKEW_NOTE = "The results are skewed or tied, and the guarantee is proved only for normal ones, so more were taken."
_DATA_ALONE = 500  # observations per alternative, after which a prior that is simply wrong no longer picks the choice


@record
class Case(NamedTuple):
    """The comparisons that the choice must win. Each kind has its evidence, and the log of how much is enough."""

    tolerance: float
    paired: Evidence
    upper: Evidence
    lower: Evidence
    enough_paired: float
    enough_upper: float
    enough_lower: float
    exact: Flags
    raw: Tally
    differences: Tally
    chosen: Flags
    open: Flags  # the outcome: who is in a comparison that is not yet won
    bound: Floats
    work: Floats

    def hear(self, mean: Floats, goal: Goal, history: History, barred: Flags) -> None:
        """Mark the choice by `mean`, and the open comparisons."""
        goal.reset(mean)
        self.raw.forget()
        for entry in range(history.extent[0]):
            if not history.stated[entry]:
                self.raw.include(history.alternative[entry], history.value[entry], 1.0)
        lowest, places = math.inf, goal.size
        for alternative in range(len(self.open)):
            self.chosen[alternative], self.open[alternative] = goal.chosen(mean, alternative), False
            if self.chosen[alternative]:
                self.bound[alternative] = self.lower_bound(alternative) + self.tolerance
                self.open[alternative] = self.bound[alternative] < goal.floor
                lowest, places = min(lowest, self.bound[alternative]), places - 1
        doubted = self.work
        for rival in range(len(self.open)):
            competes = not barred[rival] and not self.chosen[rival]
            doubted[rival] = competes and not places and not self.is_below(rival, lowest)
            if competes and places and not self.is_below(rival, goal.floor + self.tolerance):
                self.open[rival] = True
        for alternative in range(len(self.open)):
            if self.chosen[alternative]:
                self.defend(alternative, history)

    def defend(self, choice: int, history: History) -> None:
        """Compare one chosen alternative with each rival that the lowest bound leaves in doubt."""
        pairs, paired_up = self.differences, False
        for rival in range(len(self.open)):
            if not self.work[rival] or self.is_below(rival, self.bound[choice]):
                continue
            if not paired_up:
                self.pair_with(choice, history)
                paired_up = True
            lead = pairs.average[rival] + self.tolerance
            count, squares = pairs.observed[rival], pairs.squares[rival]
            if not count or self.paired.log_evidence(count, lead, squares) < self.enough_paired:
                self.open[choice] = self.open[rival] = True

    def pair_with(self, choice: int, history: History) -> None:
        self.differences.forget()
        for replication in range(history.extent[1]):
            own = history.newest[replication]
            while own != END and history.alternative[own] != choice:
                own = history.older[own]
            entry = END if own == END or history.stated[own] else history.newest[replication]
            while entry != END:
                if not history.stated[entry]:
                    self.differences.include(history.alternative[entry], history.value[own] - history.value[entry], 1.0)
                entry = history.older[entry]

    def is_below(self, rival: int, limit: float) -> bool:
        count, room = self.raw.observed[rival], limit - self.raw.average[rival]
        if not count or not room >= 0.0:
            return False
        if self.exact[rival]:
            return True
        return self.upper.log_evidence(count, room, self.raw.squares[rival]) >= self.enough_upper

    def lower_bound(self, choice: int) -> float:
        count, squares = self.raw.observed[choice], self.raw.squares[choice]
        if not count:
            return -math.inf
        near, far = 0.0, 0.0 if self.exact[choice] else math.sqrt(squares) / count + self.tolerance / 1024.0
        while far and self.lower.log_evidence(count, far, squares) < self.enough_lower:
            near, far = far, 2.0 * far
            if far > 64.0 * (math.sqrt(squares) + self.tolerance):
                return -math.inf
        for _ in range(10 if far else 0):
            middle = 0.5 * (near + far)
            if self.lower.log_evidence(count, middle, squares) < self.enough_lower:
                near = middle
            else:
                far = middle
        return float(self.raw.average[choice] - far)


class Guarantee:
    def __init__(
        self, model: Model, places: int, confidence: float, tolerance: float, *, binary: bool, steer_from: float
    ) -> None:
        """From `steer_from` observations on, the rule decides what is measured."""
        size, risk = model.size, 1.0 - confidence
        self._binary, self._steer_from = binary, steer_from
        evidence: list[Evidence] = [_PAIRED, _UPPER, _LOWER]
        if binary:
            evidence = [BoundedEvidence(max(math.ceil(-math.log2(tolerance)), 3))] * 3
        if places >= size:  # nothing to pair, and each alternative can be misjudged on one side only
            risks = [risk, risk / size, risk / size]
        else:
            for_bounds = risk * max(_MOST_RISK_FOR_BOUNDS * (1.0 - (size / places / 2) ** -0.25), 0.1)
            for_pairs = (risk - for_bounds) / (places * (size - places))
            for_lower = _RISK_FOR_LOWER_BOUNDS * for_bounds
            risks = [for_pairs, (for_bounds - for_lower) / places, for_lower / size]
        self._case = Case(
            tolerance=tolerance,
            paired=evidence[0],
            upper=evidence[1],
            lower=evidence[2],
            enough_paired=-math.log(risks[0]),
            enough_upper=-math.log(risks[1]),
            enough_lower=-math.log(risks[2]),
            exact=model.exact,
            raw=new_tally(size),
            differences=new_tally(size),
            chosen=np.zeros(size, np.bool_),
            open=np.zeros(size, np.bool_),
            bound=np.zeros(size),
            work=np.zeros(size),
        )

    def patience(self) -> float:
        return math.inf

    def review(self, situation: Situation) -> Stop | None:
        belief, goal, history, need, barred, _ = situation
        case = self._case
        if history.extent[0] > _DATA_ALONE * len(need) and belief.tally.observed[~barred].all():
            case.hear(belief.tally.average, goal, history, barred)
            goal.reset(belief.mean)
        else:
            case.hear(belief.mean, goal, history, barred)
        skew, noisy = belief.skew[0], ~(barred | case.exact)
        # Normal results never tie. These may be waiting for a rare value, of either kind.
        tied = (case.raw.squares == 0) & (case.raw.observed > 1) & noisy & (not self._binary)
        least = np.where(
            case.chosen, _SKEWED_CHOICE_NEEDS * (tied | bool(skew)), _SKEWED_RIVAL_NEEDS * (tied | (skew > 0))
        )
        wanting = case.open | (noisy & (case.raw.observed < least))
        if not wanting.any():
            return Stop("confidence", np.flatnonzero(case.chosen), _SKEW_NOTE if skew or tied.any() else "")
        if (wanting & barred).any():
            return Stop("failures")
        if history.extent[0] >= self._steer_from:
            rivals, choices = int((wanting & ~case.chosen).sum()), int((wanting & case.chosen).sum())
            # Open rivals advance together, and the choice keeps ahead: one tighter bound on it serves them all.
            ahead = max(_CHOICE_AHEAD * (math.sqrt(rivals / max(choices, 1)) - 1.0), 1.0)
            need[wanting] = 1e15 * np.where(case.chosen[wanting], ahead, 1.0)
        return None
