"""`select`: measure, learn and repeat until it is time to stop."""

import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from nextbest.errors import InputError
from nextbest.numerics.tree import NOBODY
from nextbest.run.measures import Command, Measure, Outcome, Simulation, SimulationWithTests, attempt
from nextbest.run.progress import Progress
from nextbest.run.workers import Workers, WorkersLostError, open_workers
from nextbest.stopping.base import Stop
from nextbest.study import checks, spending
from nextbest.study.campaign import Campaign, FilePath
from nextbest.study.identity import describe_function
from nextbest.study.ledger import Event
from nextbest.study.menu import noise_sd_of
from nextbest.study.problem import Problem
from nextbest.study.result import Result
from nextbest.study.summary import summarise

# Trials in flight per worker. With fewer, a slow one at the head of the line idles others; with more, choices age.
_QUEUE_AHEAD = 1.5
_HOPELESS = 20  # failures before the first result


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
            f"simulate is {simulate!r}. Give a function simulate(alternative, rng), then the alternatives."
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
        budget = math.inf
        if self.budget is not None:
            in_cost = problem.tests and self.budget != 0
            budget = (
                checks.number("budget", self.budget, above=0)
                if in_cost
                else checks.whole("budget", self.budget, least=0)
            )
        if self.batch is not None:
            checks.whole("batch", self.batch, least=1)
        if self.time_limit is not None:
            checks.number("time_limit", self.time_limit, above=0)
        if budget == math.inf and self.time_limit is None:
            _check_ends(problem)
        campaign = Campaign.start(alternatives, problem, path, measure=measure)
        campaign.budget = budget
        ledger = campaign.ledger
        if not ledger.order:  # nothing has ever worked, so the simulator may have been mended since
            campaign.record(*(Event("cancel", trial) for trial in ledger.errors))
        elif len({*ledger.given_up, *ledger.excluded}) == len(campaign.alternatives):  # an outage may be over
            revived = sorted({*ledger.given_up} - {*ledger.excluded})
            campaign.record(*(Event("include", alternative=alternative) for alternative in revived))
        return campaign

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
                stop = _Loop(self, campaign, measure, argument, workers).until_stopped(progress)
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


def _check_ends(problem: Problem) -> None:
    noises = [noise_sd_of(test, problem) for test in problem.tests] or [problem.noise_sd]
    if all(isinstance(sd, int | float) and not sd for sd in noises):
        return
    if problem.confidence is None and problem.observation_cost is None:
        raise InputError(
            "Say when to stop: a budget, a confidence with a tolerance, an observation cost or a time limit."
        )
    if problem.policy not in (("auto", "kg-star", "equal") if problem.confidence is None else ("auto", "kn", "equal")):
        raise InputError("This policy may never measure what the stopping rule waits for. Add a budget, or use 'auto'.")


class _Loop:
    """Results are used in the order asked, whatever order they finish in, so quick trials get no head start."""

    def __init__(
        self, run: Run, campaign: Campaign, measure: Measure, argument: Callable[[int], Any], workers: Workers | None
    ) -> None:
        self._campaign, self._measure, self._argument, self._workers = campaign, measure, argument, workers
        self._in_rounds = run.batch is not None
        self._window = int(run.batch or (_QUEUE_AHEAD * workers.size if workers and workers.size > 1 else 1))
        self._deadline = math.inf if run.time_limit is None else time.monotonic() + run.time_limit
        self._queue: deque[tuple[int, Callable[[], Outcome]]] = deque()
        self._menu = campaign.menu
        self._left = campaign.budget - spending.total(campaign.ledger, self._menu)

    def until_stopped(self, progress: Progress | None) -> Stop:
        campaign, queue, ledger = self._campaign, self._queue, self._campaign.ledger
        for trial in ledger.pending if campaign.search.stop is None else ():
            self._launch(trial)
        alone = self._workers is None and not self._in_rounds
        while True:
            search = campaign.search
            if search.stop is not None:
                campaign.record(*(Event("cancel", trial) for trial in ledger.pending))
                return search.stop
            if self._deadline < math.inf and time.monotonic() > self._deadline:
                return Stop("time limit")
            if alone and not queue and self._left > 0 and (alternative := search.ask()) != NOBODY:
                # The usual case skips the queue, which would cost as much as the decision.
                trial = self._begin(alternative, search.test)
                campaign.save()
                value, error = attempt(self._measure, self._subject(trial), campaign.seed(trial))
            else:
                if not (queue and self._in_rounds):
                    self._top_up()
                if not queue:
                    dearest = 1 if self._menu is None else self._menu.cost.max()
                    return Stop("budget" if self._left < dearest else "exhausted")
                campaign.save()
                trial, outcome = queue.popleft()
                value, error = outcome()
            error = error or campaign.problem.refusal(value)
            if error is None:
                campaign.finish(trial, value)
            else:
                campaign.record(Event("fail", trial, note=error))
                if not ledger.order and len(ledger.errors) >= _HOPELESS:
                    return Stop("failures")
            if progress:
                progress.update()

    def _top_up(self) -> None:
        campaign, search = self._campaign, self._campaign.search
        room = self._window - len(self._queue)
        if self._menu is None or self._left <= 0:  # with tests, the search offers only what fits
            room = int(min(room, self._left))
        trials = [self._begin(alternative, search.test) for alternative in search.ask_batch(room)]
        campaign.save()
        for trial in trials:
            self._launch(trial)

    def _begin(self, alternative: int, test: int) -> int:
        self._left -= spending.cost_of(self._menu, alternative, test)
        return self._campaign.begin(alternative, test)

    def _subject(self, trial: int) -> Any:
        ledger = self._campaign.ledger
        argument = self._argument(ledger.alternative[trial])
        return argument if self._menu is None else (argument, self._menu.names[ledger.test[trial]])

    def _launch(self, trial: int) -> None:
        campaign = self._campaign
        if trial in campaign.ledger.arrived:
            self._queue.append((trial, partial(campaign.ledger.arrived.pop, trial)))
            return
        arguments = self._subject(trial), campaign.seed(trial)
        keep = partial(campaign.keep, trial) if campaign.store and self._window > 1 else None
        if self._workers:
            self._queue.append((trial, self._workers.submit(*arguments, keep).result))
        else:
            self._queue.append((trial, partial(attempt, self._measure, *arguments)))
