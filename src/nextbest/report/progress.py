"""How the expected loss changed as results came in, and what more of them would gain."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullLocator

from nextbest.features.model import FeatureModel
from nextbest.numerics.arrays import Floats, Ints
from nextbest.report.drawing import CHOSEN, label_numbers
from nextbest.report.findings import Findings
from nextbest.report.section import Chart, Part, Section, Text
from nextbest.study.display import counted, figure
from nextbest.study.outlook import expected_gain
from nextbest.study.problem import OWN_POLICY
from nextbest.study.summary import decide

# Each point is a fit of its own, so a large study gets fewer.
_FEWEST_POINTS, _MOST_POINTS, _ROWS_TO_FIT = 6, 24, 300_000
_PAIRS_TO_FIT = 10_000_000  # with features, every alternative is compared with each measured one
_BATCHES = (10, 100, 1000)
_RATIOS_FOR_LOGS = (30, 1e7)


def progress(findings: Findings) -> Section:
    told, losses = _history(findings)
    parts: list[Part] = []
    if len(told) > 1 and losses.any():
        first, last = (figure(loss, loss) for loss in losses[[0, -1]])
        start = counted(int(told[0]), "observation")
        text = f"The expected loss was {first} after {start}, and is {last} after {told[-1]:,}."
        parts += [
            Text(f"{text} It can rise when a result casts doubt on the leader."),
            Chart("loss", text, partial(_draw, told, losses), height=2.4),
        ]
    return Section("Expected loss over time", [*parts, *_outlook(findings)])


def _history(findings: Findings) -> tuple[Ints, Floats]:
    campaign, total = findings.campaign, findings.result.n_observations
    size = len(campaign.alternatives)
    points = min(max(_ROWS_TO_FIT // (size + total), _FEWEST_POINTS), _MOST_POINTS)
    if findings.result.options:  # their odds are simulated, which is slow at any size
        points = _FEWEST_POINTS
    elif isinstance(campaign.plan.model, FeatureModel):
        measured = int(np.count_nonzero(findings.standings.counts))
        points = min(max(_PAIRS_TO_FIT // ((size + 20 * measured) * measured + 1), 2), 2 * _FEWEST_POINTS)
    told = np.unique(np.ceil(np.arange(1, points + 1) * total / points).astype(np.int64))
    earlier = [decide(campaign, first=first).odds.expected_loss for first in told[:-1].tolist()]
    losses = np.array([*earlier, findings.result.expected_loss])
    return told[np.isfinite(losses)], losses[np.isfinite(losses)]


def _outlook(findings: Findings) -> list[Part]:
    result, policy = findings.result, findings.campaign.problem.policy
    # Looking ahead runs the policy, and the user's own function may be absent or have side effects.
    if result.stop_reason or not 0 < result.expected_loss < math.inf or callable(policy) or policy == OWN_POLICY:
        return []
    batch = max(size for size in _BATCHES if size <= max(result.n_observations / 2, _BATCHES[0]))
    gain = min(expected_gain(findings.campaign, batch), result.expected_loss)
    trials = f"Another {batch:,} trials" + ", beyond those pending," * bool(result.n_pending)
    if gain < 0.01 * result.expected_loss:
        return [Text(f"{trials} are likely to lower the expected loss by less than 1%.")]
    return [Text(f"{trials} are likely to lower the expected loss by about {figure(gain, gain)}.")]


def _draw(told: Ints, losses: Floats, axes: Axes) -> None:
    axes.plot(told, losses, "o-", color=CHOSEN, markersize=3.5, linewidth=1.8, clip_on=False)
    axes.set_xlim(0, 1.02 * told[-1])
    label_numbers(axes, axes.xaxis, "observations", whole=True)
    least, most = _RATIOS_FOR_LOGS
    if least * losses.min() < losses.max() < most * losses.min():
        axes.set_yscale("log")
        axes.set_ylim(10 ** np.floor(np.log10(losses.min())), 1.5 * losses.max())
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: figure(value, 0)))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.set_ylabel("expected loss (log scale)")
    else:
        axes.set_ylim(0, 1.08 * losses.max())
        label_numbers(axes, axes.yaxis, "expected loss")
    axes.grid(axis="y")
