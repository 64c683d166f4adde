"""`select`: measure, learn and repeat until it is time to stop."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from nextbest.errors import InputError, shown
from nextbest.run.loop import Loop
from nextbest.run.measures import Command, Measure, Simulation, SimulationWithTests
from nextbest.run.naming import describe_function
from nextbest.run.progress import Progress
from nextbest.run.workers import WorkersLostError, open_workers
from nextbest.stopping.base import Stop
from nextbest.study import checks
from nextbest.study.campaign import Campaign
from nextbest.study.menu import noise_sd_of
from nextbest.study.problem import Problem
from nextbest.study.result import Result
from nextbest.study.spending import ROUNDING
from nextbest.study.store import Event
from nextbest.study.summary import summarise
from nextbest.tables.files import FilePath


def select(
    simulate: Callable[..., Any],
    alternatives: Any,
    *,
    budget: float | None = None,
    batch: int | None = None,
    executor: Any = None,
    jobs: int = 1,
    timeout: float | None = None,
    time_limit: float | None = None,
    progress: bool = False,
    path: FilePath | None = None,
    **problem: Any,
) -> Result:
    """Find the best alternative by calling `simulate(alternative, rng)`, which returns one noisy observation.

    >>> select(lambda x, rng: rng.normal(x, 1.0), [0, 1, 5], budget=30, seed=1).best
    5

    It stops at the `budget` of calls, at `confidence` with `tolerance`, when observations are not worth their
    `observation_cost`, after `time_limit` seconds, or on Ctrl-C. docs/reference.md lists the keywords.
    With `tests`, it calls `simulate(alternative, rng, test)` with a test's name, and the budget is in cost.
    """
    if not callable(simulate):
        raise InputError(
            f"simulate is {shown(simulate)}. Give a function simulate(alternative, rng), then the alternatives."
        )
    run = Run(budget, batch, time_limit, progress, executor, jobs, timeout)
    described = f"by the function {describe_function(simulate)}"
    stated = Problem.of(problem)
    measure = SimulationWithTests(simulate) if stated.tests else Simulation(simulate)
    campaign = run.start(alternatives, stated, path, described)
    return run.drive(campaign, measure, campaign.alternatives.get)


@dataclass(frozen=True)
class Run:
    """How trials are run and when they end, apart from what they are about."""

    budget: float | None = None
    batch: int | None = None
    time_limit: float | None = None
    progress: bool = False
    executor: Any = None
    jobs: int = 1
    timeout: float | None = None
    scheduler: str | None = None

    def start(self, alternatives: Any, problem: Problem, path: FilePath | None, measure: str) -> Campaign:
        budget = self._checked_budget(problem)
        if self.batch is not None:
            checks.whole("batch", self.batch, least=1)
        if self.time_limit is not None:
            checks.number("time_limit", self.time_limit, above=0)
        if budget == math.inf and self.time_limit is None:
            check_ends(problem)
        campaign = Campaign.start(alternatives, problem, path, measure=measure)
        campaign.budget = budget
        ledger, menu = campaign.ledger, campaign.menu
        if menu and not len(ledger.real) and 0 < budget * ROUNDING < (cheapest := menu.cost[~menu.proxy].min()):
            raise InputError(
                f"A budget of {budget:g} covers no test of the real outcome, and proxies alone choose nothing. "
                f"Give at least {cheapest:g}."
            )
        if not ledger.order:  # nothing has ever worked, so the simulator may have been mended since
            campaign.record(*(Event("cancel", trial) for trial in ledger.errors))
        elif len({*ledger.given_up, *ledger.excluded}) == len(campaign.alternatives):  # an outage may be over
            revived = sorted({*ledger.given_up} - {*ledger.excluded})
            campaign.record(*(Event("include", alternative=alternative) for alternative in revived))
        return campaign

    def _checked_budget(self, problem: Problem) -> float:
        if self.budget is None:
            return math.inf
        if problem.tests and not checks.is_zero(self.budget):  # it is in cost
            return checks.number("budget", self.budget, above=0)
        return checks.whole("budget", self.budget, least=0)

    def drive(self, campaign: Campaign, measure: Measure, argument: Callable[[int], Any]) -> Result:
        """`argument` turns an alternative's index into what `measure` takes, which with tests is paired with a name."""
        where = {"executor": self.executor, "jobs": self.jobs, "timeout": self.timeout, "scheduler": self.scheduler}
        in_process = (self.executor, self.jobs, self.timeout, self.scheduler) == (None, 1, None, None)
        in_process &= not isinstance(measure, Command)  # its processes must be ended with the run
        campaign.search  # noqa: B018 - compiles before the clock starts
        try:
            with ExitStack() as stack:
                workers = None if in_process else stack.enter_context(open_workers(measure, **where))
                progress = stack.enter_context(Progress(campaign)) if self.progress else None
                loop = Loop(campaign, measure, argument, workers, self.batch, self.time_limit)
                stop = loop.until_stopped(progress)
        except KeyboardInterrupt:
            stop = Stop("interrupted")
        except WorkersLostError as error:
            stop = Stop("workers lost", note=str(error))
        finally:
            campaign.save()
        ledger = campaign.ledger
        if ledger.errors and not ledger.order:
            trial, first = next(iter(ledger.errors.items()))
            name = campaign.alternatives.id(ledger.alternative[trial])
            raise InputError(f"Every trial failed ({len(ledger.errors)} tried). The first, of {name!r}: {first}")
        campaign.drop_search()  # the summary fits its own, and a large one should not be in memory twice
        return summarise(campaign, stop)


def check_ends(problem: Problem) -> None:
    noises = [noise_sd_of(test, problem) for test in problem.tests] or [problem.noise_sd]
    if all(isinstance(sd, int | float) and not sd for sd in noises):
        return
    if problem.confidence is None and problem.observation_cost is None:
        raise InputError(
            "Say when to stop: a budget (--budget), a confidence with a tolerance (--confidence, --tolerance), "
            "an observation cost (--observation-cost) or a time limit (--time-limit)."
        )
    if problem.policy not in (("auto", "kg-star", "equal") if problem.confidence is None else ("auto", "kn", "equal")):
        raise InputError("This policy may never measure what the stopping rule waits for. Add a budget, or use 'auto'.")
