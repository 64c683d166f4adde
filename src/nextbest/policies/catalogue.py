"""The policies by name."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.errors import InputError, nearest
from nextbest.policies.auto import Auto
from nextbest.policies.base import Chooser, JointRule, LocalRule
from nextbest.policies.ei import ExpectedImprovement
from nextbest.policies.equal import Equal
from nextbest.policies.guard import GuardedFunction, guarded
from nextbest.policies.ie import IntervalEstimation
from nextbest.policies.kg import KnowledgeGradient
from nextbest.policies.kg_star import KnowledgeGradientStar
from nextbest.policies.ll_s import LinearLossStages
from nextbest.policies.ocba import Ocba
from nextbest.policies.ocba_ll import OcbaLinearLoss
from nextbest.policies.ocba_m import OcbaM
from nextbest.policies.ranked import Rescore, ranked
from nextbest.policies.scanned import scanned
from nextbest.policies.thompson import Thompson
from nextbest.policies.top_two import TopTwo

Builder = Callable[[Belief], Chooser]

GUARDED = "guarded-"  # before any policy's name


@dataclass(frozen=True)
class Policy:
    build: Builder
    in_logs: bool = False  # its scores are logarithms
    first_stage: int = 1  # observations of each alternative before the rule takes over, when the prior is not given
    pooled: bool = True  # False for the classical policies, which are published on sample statistics
    only_best: bool = False
    is_wary: bool = False  # whether it takes extra observations in case the noise is not as it seems
    covers_everyone: bool = True  # whether the first stage is for all, however small the budget
    longest_run: float = 0.0  # of the observations whose knowledge gradient it weighs; 0 if it weighs none
    function: Callable[..., Any] | None = None  # the user's own, which chooses in the built one's place


def local(rule: LocalRule, rescore: Rescore) -> Builder:
    return lambda belief: ranked(rule, belief, rescore)


def joint(rule: JointRule) -> Builder:
    return lambda belief: scanned(rule, belief)


def _staged(rule: Callable[[Any, Any], JointRule]) -> Builder:
    return lambda belief: scanned(rule(np.zeros(len(belief.mean)), np.zeros(len(belief.mean), np.bool_)), belief)


_KG = local(KnowledgeGradient(), Rescore.WHEN_THE_LEAD_MOVES)
_EQUAL = local(Equal(), Rescore.NEVER)

POLICIES = {
    "auto": Policy(
        local(Auto(), Rescore.SHORTLIST), in_logs=True, is_wary=True, covers_everyone=False, longest_run=math.inf
    ),
    "equal": Policy(_EQUAL, first_stage=0),
    "greedy": Policy(local(IntervalEstimation(z=0.0), Rescore.NEVER)),
    "ie": Policy(local(IntervalEstimation(), Rescore.NEVER)),
    "ei": Policy(local(ExpectedImprovement(), Rescore.WHEN_THE_LEAD_MOVES), in_logs=True),
    "kg": Policy(_KG, in_logs=True, longest_run=1.0),
    "kg-star": Policy(local(KnowledgeGradientStar(), Rescore.WHEN_THE_LEAD_MOVES), in_logs=True, longest_run=math.inf),
    "ocba": Policy(_staged(Ocba), first_stage=5, pooled=False, only_best=True),
    "ocba-ll": Policy(joint(OcbaLinearLoss()), in_logs=True, first_stage=5, pooled=False, only_best=True),
    "ocba-m": Policy(_staged(OcbaM), first_stage=5, pooled=False),
    "ll-s": Policy(_staged(LinearLossStages), first_stage=5, pooled=False, only_best=True),
    "ll-1": Policy(_KG, in_logs=True, first_stage=5, pooled=False),
    "thompson": Policy(joint(Thompson())),
    "top-two": Policy(joint(TopTwo()), only_best=True),
    "kn": Policy(_EQUAL, first_stage=0, pooled=False, only_best=True),  # its stopping rule says whom to measure
}


def find_policy(policy: str | Callable[..., Any], own: Mapping[str, Policy] | None = None) -> Policy:
    """`own` holds a goal's versions of some policies, which take the place of the usual ones."""
    if callable(policy):
        return Policy(_EQUAL, first_stage=0, function=policy)
    name = policy.lower().removeprefix(GUARDED) if isinstance(policy, str) else None
    if name not in POLICIES:
        hint = nearest(str(name or policy), POLICIES)
        raise InputError(
            f"There is no policy {policy!r}.{hint} The policies are {', '.join(POLICIES)}, "
            f"and those with {GUARDED!r} in front. Your own is a function: on the command line, FILE.py:FUNCTION."
        )
    found = (own or {}).get(name, POLICIES[name])
    if name == policy.lower():
        return found
    if name == "kn":
        raise InputError("Policy 'kn' stops by itself, so it takes no guard. Use 'kn'.")
    return replace(found, build=lambda belief: guarded(found.build(belief), belief), longest_run=0.0)


@overload
def guard(policy: str) -> str: ...
@overload
def guard(policy: Callable[..., Any]) -> GuardedFunction: ...
def guard(policy: str | Callable[..., Any]) -> str | GuardedFunction:
    """Return a policy that is sure to converge, and otherwise chooses as `policy` does.

    Of n trials over k alternatives, each gets at least ⌊√(n/k)/2⌋. A name gives a name, and a function a function.
    """
    if callable(policy):
        return policy if isinstance(policy, GuardedFunction) else GuardedFunction(policy)
    find_policy(policy)
    name = GUARDED + policy.lower().removeprefix(GUARDED)
    find_policy(name)
    return name
