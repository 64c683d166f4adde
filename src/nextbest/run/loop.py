"""Asks, measures and tells, with trials in flight on any workers, until there is a reason to stop."""

import math
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from nextbest.numerics.tree import NOBODY
from nextbest.run.measures import Measure, Outcome, attempt
from nextbest.run.progress import Progress
from nextbest.run.workers import Workers
from nextbest.stopping.base import Stop
from nextbest.study import spending
from nextbest.study.campaign import Campaign
from nextbest.study.store import Event

# Trials in flight per worker. With fewer, a slow one at the head of the line idles others; with more, choices age.
_QUEUE_AHEAD = 1.5
_HOPELESS = 20  # failures before the first result


class Loop:
    """Results are used in the order asked, whatever order they finish in, so quick trials get no head start."""

    def __init__(
        self,
        campaign: Campaign,
        measure: Measure,
        argument: Callable[[int], Any],
        workers: Workers | None,
        batch: int | None,
        time_limit: float | None,
    ) -> None:
        self._campaign, self._measure, self._argument, self._workers = campaign, measure, argument, workers
        self._in_rounds = batch is not None
        self._window = int(batch or (_QUEUE_AHEAD * workers.size if workers and workers.size > 1 else 1))
        self._deadline = math.inf if time_limit is None else time.monotonic() + time_limit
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
