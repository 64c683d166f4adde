"""What an audit found."""

import textwrap
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nextbest.report.destination import checked_picture
from nextbest.tables.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRAPPED, INCONCLUSIVE, CLEAR = "trapped", "inconclusive", "no violation found"

_WIDTH = 100


@dataclass(frozen=True)
class Witness:
    """A belief from which the policy does not converge. The lists have an entry for each alternative."""

    ids: list[str]
    mean: list[float]  # in the outcome's own sign
    sd: list[float]
    count: list[int]
    stuck: list[bool]  # the policy measures only these
    replays: int
    trapped: int  # of the replays
    steps: int  # in each

    def __str__(self) -> str:
        width = max(map(len, [*self.ids, "alternative"]))
        rows = zip(self.ids, self.mean, self.sd, self.count, self.stuck, strict=True)
        lines = [
            f"{name:<{width}}  {mean:>9.4g}  {sd:>9.3g}  {count:>7}  {'stuck' if stuck else 'never measured again'}"
            for name, mean, sd, count, stuck in rows
        ]
        return "\n".join([f"{'alternative':<{width}}  {'mean':>9}  {'sd':>9}  results", *lines])


@dataclass(frozen=True, repr=False)
class Audit:
    policy: str
    verdict: str  # "trapped", "inconclusive" or "no violation found"
    reason: str
    n_beliefs: int  # that were searched
    n_violations: int  # among them; the search ends at the first trap
    chart: Callable[[], "Figure"] = field(compare=False)
    witness: Witness | None = None
    loss: float | None = None  # the expected loss that never goes away, starting from the witness
    reproduction: str | None = None
    notes: tuple[str, ...] = ()

    def draw(self, path: FilePath) -> Path:
        """Write `chart()` to a .png, .svg or .pdf file, and return its path."""
        target = checked_picture(path)
        self.chart().savefig(target, dpi=150)
        return target

    def to_dict(self) -> dict[str, Any]:
        document = {name: value for name, value in vars(self).items() if name != "chart"}
        return document | {"witness": self.witness and asdict(self.witness), "notes": list(self.notes)}

    def __repr__(self) -> str:
        parts = [textwrap.fill(f"{self.policy}: {self.verdict}. {self.reason}", _WIDTH)]
        if self.witness is not None:
            parts += [textwrap.indent(str(self.witness), "    ")]
        if self.reproduction is not None:
            parts += ["To see it happen:", textwrap.indent(self.reproduction, "    ")]
        return "\n\n".join([*parts, *(textwrap.fill(note, _WIDTH) for note in self.notes)])
