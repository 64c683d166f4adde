"""One measurement: asked for, or reported unasked."""

from dataclasses import dataclass, field
from typing import Any

from nextbest.study.campaign import Campaign
from nextbest.study.ledger import DONE, STATUS_NAMES, trial_name
from nextbest.study.spending import cost_of
from nextbest.tables.cells import is_blank


@dataclass(frozen=True)
class Trial:
    """A trial as it stood when this object was made."""

    id: str
    alternative: Any = field(hash=False)
    alternative_id: str
    seed: int  # for the measurement's random numbers
    replicate: bool  # whether its alternative had a trial before
    reason: str | None  # why it was suggested
    status: str  # "pending", "done", "failed", "cancelled" or "retracted"
    value: float | None = None
    standard_error: float | None = None
    error: str | None = None
    test: str | None = None  # its name, in a study with tests
    cost: float = 1.0

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, named as on a plate: `trial` is this trial's id, and `id` its alternative's."""
        own = {name: value for name, value in vars(self).items() if name not in ("id", "alternative_id")}
        if isinstance(self.alternative, dict):  # a frame's blanks are NaN, which JSON lacks
            own["alternative"] = {name: None if is_blank(cell) else cell for name, cell in self.alternative.items()}
        return {"trial": self.id, "id": self.alternative_id, **own}


def view(campaign: Campaign, trial: int) -> Trial:
    ledger = campaign.ledger
    alternative, status = ledger.alternative[trial], ledger.status[trial]
    return Trial(
        id=trial_name(trial),
        alternative=campaign.alternatives.get(alternative),
        alternative_id=campaign.alternatives.id(alternative),
        seed=campaign.seed(trial),
        replicate=ledger.replication[trial] > 0,
        reason=ledger.notes.get(trial),
        status=STATUS_NAMES[status],
        value=ledger.value[trial] if status == DONE else None,
        standard_error=ledger.sd.get(trial),
        error=ledger.errors.get(trial),
        test=campaign.menu.names[ledger.test[trial]] if campaign.menu else None,
        cost=cost_of(campaign.menu, alternative, ledger.test[trial]),
    )
