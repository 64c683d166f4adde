"""A progress bar on standard error."""

import math
import time
from typing import Self

from nextbest.study import spending
from nextbest.study.campaign import Campaign

_SECONDS_BETWEEN = 0.1


class Progress:
    def __init__(self, campaign: Campaign) -> None:
        from rich import console, progress

        self._campaign, self._due = campaign, 0.0
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,.0f} " + ("spent" if campaign.menu else "trials")),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=console.Console(stderr=True),
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=None if math.isinf(campaign.budget) else campaign.budget)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._show()
        self._bar.stop()

    def update(self) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN
            self._show()

    def _show(self) -> None:
        ledger = self._campaign.ledger
        failed = f"{len(ledger.errors):,} failed" * bool(ledger.errors)
        menu = self._campaign.menu
        completed = spending.total(ledger, menu) if menu else len(ledger.order) + len(ledger.errors)
        self._bar.update(self._task, completed=completed, description=failed)
