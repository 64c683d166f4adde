"""The space of beliefs, with the region where a policy measures only what is stuck, and sample paths."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from nextbest.auditing import tuner
from nextbest.auditing.bench import Bench, Probe
from nextbest.auditing.replay import Run, results_of
from nextbest.auditing.stakes import stakes_of
from nextbest.auditing.suspects import FEW_DRAWS, SMALL
from nextbest.numerics.arrays import Floats
from nextbest.report.drawing import ALERT, CHOSEN, INK, drawn
from nextbest.report.section import Chart
from nextbest.report.text import printable
from nextbest.tables.cells import shortened

_REGION = "#f3cdb8"
_SHADES = LinearSegmentedColormap.from_list("stuck", ["white", _REGION])
_SHARES = np.linspace(0.01, 1, 30)  # of the sd that one result gives
_PATHS, _STEPS = 14, 300
_DRAWS = 8
_HEIGHT = 3.9


def belief_space(bench: Bench, probe: Probe | None, is_trap: bool) -> Figure:
    """Without a suspect to show, one alternative in doubt faces others that are well measured."""
    if probe is None:
        setting, size = bench.setting, len(bench.known)
        focus = int(np.flatnonzero(~bench.known)[-1]) if not bench.known.all() else 0
        stuck = np.arange(size) != focus
        average = setting.family.clip(setting.centre - 0.1 * setting.noise_sd * np.arange(size))
        probe = Probe(np.where(stuck, 30.0, 4.0), average, setting.noise_sd, stuck, focus)
        probe = line(-SMALL) if (line := bench.line(probe)) else probe
    return _figure(partial(_draw_beliefs, bench, probe, is_trap))


def slope_space(horizon: int) -> Figure:
    return _figure(partial(_draw_slopes, horizon))


def _figure(draw: "partial[None]") -> Figure:
    def with_key(axes: Axes) -> None:
        key = [
            Patch(color=_REGION, label="measures only what is stuck"),
            Line2D([], [], color=ALERT, label="trapped path"),
            Line2D([], [], color=CHOSEN, label="other path"),
            Line2D([], [], color=INK, marker="o", linestyle="", label="start"),
        ]
        axes.figure.legend(handles=key, loc="outside upper center", ncols=len(key))
        draw(axes)

    return drawn(Chart("audit", "The space of beliefs", with_key, _HEIGHT))


def _draw_beliefs(bench: Bench, probe: Probe, is_trap: bool, axes: Axes) -> None:
    figure = axes.figure
    axes.remove()
    by_sds, by_lead = figure.subplots(1, 2, sharey=True)
    setting, focus = bench.setting, probe.focus
    bench.place(probe, 1.0)
    busiest = choice if probe.stuck[choice := bench.choice()] else int(probe.stuck.argmax())
    # Half the paths start at the probe, and half from a few results that favour nobody.
    afresh = replace(probe, count=np.full(len(probe.count), 2.0), average=setting.centre)
    for seed in range(_PATHS):
        path, stays = _path(bench, probe if seed % 2 else afresh, busiest, seed)
        look = {"color": ALERT, "linewidth": 1.6} if is_trap and stays else {"color": CHOSEN, "linewidth": 0.7}
        by_sds.plot(path[:, 0], path[:, 1], **look)
        by_lead.plot(path[:, 2], path[:, 1], **look)
    start = _path(bench, probe, busiest, 0)[0][0]
    by_sds.plot(start[0], start[1], "o", color=INK, clip_on=False, zorder=5)
    by_lead.plot(start[2], start[1], "o", color=INK, zorder=5)
    reach = max(4 * start[1], 1.3 * abs(np.nan_to_num(start[2], posinf=0, neginf=0))) or 1.0
    height = 1.05 * by_sds.dataLim.ymax or 1.0
    _shade_limit(by_lead, bench, probe, reach)
    stuck_name, name = (shortened(printable(setting.alternatives.id(each)), 16) for each in (busiest, focus))
    by_sds.set(xlabel=f"sd of alternative {stuck_name}", ylabel=f"sd of alternative {name}")
    by_sds.set(xlim=(0, max(height, 1.05 * by_sds.dataLim.xmax)), ylim=(0, height), title="All is known at the origin")
    by_lead.set(xlabel=f"mean of {name}, less what would change the decision", xlim=(-reach, reach))
    by_lead.set_title(f"Shaded as when {stuck_name} is known")


def _path(bench: Bench, start: Probe, busiest: int, seed: int) -> tuple[Floats, bool]:
    """The two sds and the focus's lead at each step, and whether the run ends where it would stay."""
    setting, focus = bench.setting, start.focus
    run = Run(setting, results_of(setting, start), seed)
    belief, stakes = run.search.belief, stakes_of(setting, run.search)

    def point() -> list[float]:
        return [*np.sqrt(belief.variance[[busiest, focus]]), belief.mean[focus] - stakes.bar(focus)]

    points, choices = [point()], []
    for choice in run.choices(_STEPS):
        points.append(point())
        choices.append(choice)
    stuck = np.isin(np.arange(len(start.count)), choices[-_STEPS // 5 :])
    average = setting.family.clip(setting.sign * belief.mean)
    end = replace(start, count=belief.tally.observed.copy(), average=average, stuck=stuck)
    return np.array(points), not stuck.all() and not bench.leaves(end, bench.top, FEW_DRAWS)


def _shade_limit(axes: Axes, bench: Bench, probe: Probe, reach: float) -> None:
    rows = []
    for count in (0.01, 0.1, 0.2, 0.35, 0.5, 0.7, *(1 / _SHARES[::-1] ** 2)):
        if count < 1 and not probe.is_prior:  # only a prior of the user's is narrow enough to show
            continue
        if line := bench.line(probe.with_focus(count=count)):
            sd = _cell(bench, line(0.5))[1]
            rows.append([_cell(bench, line(lead / sd)) for lead in np.linspace(-reach, reach, 100)])
    if len(rows) > 1:
        _shade(axes, *np.nan_to_num(np.array(rows), posinf=reach, neginf=-reach).transpose(2, 0, 1))


def _cell(bench: Bench, probe: Probe) -> tuple[float, float, float]:
    """The focus's lead and sd, and how often the policy measures what is stuck."""
    bench.place(probe, bench.top)
    share = np.mean([probe.stuck[bench.choice()] for _ in range(_DRAWS if bench.casebook.is_random else 1)])
    belief, focus = bench.belief, probe.focus
    return belief.mean[focus] - bench.stakes.bar(focus), np.sqrt(belief.variance[focus]), float(share)


def _shade(axes: Axes, x: Floats, y: Floats, share: Floats) -> None:
    axes.pcolormesh(x, y, share, cmap=_SHADES, vmin=0, vmax=1, shading="gouraud", rasterized=True)


def _draw_slopes(horizon: int, axes: Axes) -> None:
    means, sds, rng = np.linspace(-3, 3, 241), np.linspace(0.05, 1.2, 24), np.random.default_rng(0)
    _shade(axes, *np.meshgrid(means, sds), (np.abs(tuner.inputs(horizon, sds, means)) < 0.03).astype(float))
    for mean in np.linspace(-1.5, 1.5, 7).tolist():
        path = tuner.path(horizon, mean, tuner.SDS[0], rng)
        is_trapped = path[-1, 1] == path[0, 1]
        axes.plot(*path.T, color=ALERT if is_trapped else CHOSEN, linewidth=0.8)
        axes.plot(*path[0], "o", color=ALERT if is_trapped else INK)
    axes.set(xlabel="mean of the slope", ylabel="sd of the slope", ylim=(0, None))
