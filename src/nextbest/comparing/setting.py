"""What policies are compared on: the problem that they are told, and the scenario that they meet."""

from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from nextbest.comparing.standard import STANDARD, correlated_means, independent_means
from nextbest.comparing.worlds import SHAPE_OF_OUTCOME, Maker, Scenario
from nextbest.errors import InputError, nearest
from nextbest.numerics.arrays import Floats
from nextbest.prior import Prior
from nextbest.study import checks
from nextbest.study.alternatives import Listed
from nextbest.study.decisions import paid_on
from nextbest.study.problem import OUTCOMES, Problem
from nextbest.study.setup import make_plan

_USUAL_SIZE = 10
_LARGEST_COUNT = 1e9


@dataclass(frozen=True)
class Setting:
    problem: Problem
    alternatives: Listed
    scenario: Scenario
    description: str
    notes: list[str] = field(default_factory=list)
    n_recorded: int = 0


def is_simulated(source: Any) -> bool:
    """Whether truths are made up, as opposed to replayed from a record."""
    if isinstance(source, str):
        if source.lower() not in STANDARD and not Path(source).suffix and not Path(source).expanduser().exists():
            raise InputError(
                f"There is no problem or file {source!r}.{nearest(source, STANDARD)} "
                f"The standard problems are {', '.join(STANDARD)}."
            )
        return source.lower() in STANDARD
    is_series = isinstance(source, list | tuple | range) or getattr(source, "ndim", 0) == 1
    return isinstance(source, Prior | Scenario) or (is_series and isinstance(next(iter(source), 0), Real))


def simulated(source: Any, alternatives: Any, problem: Problem) -> Setting:
    """`source` is a standard problem's name, a prior, the true means or a scenario."""
    if problem.value is not None:
        raise InputError("value= names recorded results. To replay them, give their table as the problem.")
    if alternatives is None:
        alternatives = _size_of(source) or paid_on(problem.goal) or _USUAL_SIZE
    listed = problem.read(alternatives)[0]
    size = len(listed)
    if isinstance(source, Scenario):
        if source.size != size:
            raise InputError(f"The scenario has {source.size:,} alternatives, not {size:,}.")
        return Setting(problem, listed, source, "a scenario")
    if isinstance(source, str):
        standard = STANDARD[source.lower()]
        if problem.outcome != "real":
            raise InputError(f"{source!r} has real outcomes. For {problem.outcome} ones, give a prior or the means.")
        noise = standard.noise if problem.noise_sd is None else _noise(problem, listed)
        sign = problem.sign
        scenario = Scenario(size, lambda uniforms: sign * standard.means(uniforms), noise, standard.shape)
        return Setting(problem, listed, scenario, f"the {source.lower()} problem")
    if isinstance(source, Prior):
        means, description = _drawn_means(source, listed, problem), "truths drawn from a prior"
        problem = replace(problem, prior=problem.prior or source)
    else:
        fixed = checks.per_alternative("The list of true means", source, listed)
        _check_means(fixed, listed, problem)
        means, description = (lambda uniforms: fixed), "fixed true means"
    scenario = Scenario(size, means, _noise(problem, listed), SHAPE_OF_OUTCOME[problem.outcome])
    return Setting(problem, listed, scenario, description)


def _size_of(source: Any) -> int | None:
    if isinstance(source, Scenario):
        return source.size
    parts = (source.mean, source.sd, source.covariance) if isinstance(source, Prior) else (source,)
    arrays = (checks.as_array("The problem", part) for part in parts if not isinstance(part, str | None))
    return next((len(array) for array in arrays if array.ndim), None)


def _noise(problem: Problem, alternatives: Listed) -> Maker:
    if problem.outcome != "real":
        return lambda uniforms: 0.0
    if problem.noise_sd is None:
        raise InputError("Give noise_sd, the standard deviation of one observation, so that they can be simulated.")
    sd = checks.per_alternative("noise_sd", problem.noise_sd, alternatives, least=0)
    return lambda uniforms: sd


def _drawn_means(prior: Prior, alternatives: Listed, problem: Problem) -> Maker:
    # Refuses whatever a study would refuse as its prior.
    make_plan(Problem.of({"prior": prior, "outcome": problem.outcome}), alternatives)
    mean = checks.per_alternative("The prior's mean", prior.mean, alternatives)
    if prior.covariance is not None:
        return correlated_means(mean, checks.as_array("The prior's covariance", prior.covariance))
    _check_means(mean, alternatives, problem)
    sd = checks.per_alternative("The prior's sd", prior.sd, alternatives)
    return independent_means(mean, sd, OUTCOMES[problem.outcome])


def _check_means(means: Floats, alternatives: Listed, problem: Problem) -> None:
    highest = {"binary": 1.0, "count": _LARGEST_COUNT}.get(problem.outcome, np.inf)
    if problem.outcome != "real" and (wrong := (means < 0) | (means > highest)).any():
        first = int(wrong.argmax())
        raise InputError(
            f"The mean of {alternatives.id(first)!r} is {means[first]:g}. "
            f"For a {problem.outcome} outcome, give means from 0" + f" to {highest:g}" * (highest < np.inf) + "."
        )
