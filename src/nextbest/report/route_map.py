"""A map of the route, its rivals and the links measured, where the nodes have coordinates."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from nextbest.goals import Route
from nextbest.numerics.arrays import Floats, Ints
from nextbest.report.drawing import ALERT, CHOSEN, FAINT, INK
from nextbest.report.findings import Findings
from nextbest.report.section import Chart, Part, Section, Text
from nextbest.report.text import printable
from nextbest.study.display import counted
from nextbest.study.links import ends_of
from nextbest.tables.cells import shortened

_MOST_LINES = 4000  # of the rest of the network, which would otherwise swell the page
_MARGIN = 0.15


def route_map(findings: Findings) -> Section:
    route, options, links = findings.campaign.problem.goal, findings.result.options, findings.campaign.alternatives
    if not isinstance(route, Route) or route.nodes is None or not options:
        return Section("Map", [])
    sides = [[route.nodes.get(node, (np.nan, np.nan)) for node in side] for side in ends_of(links)]
    ends = np.array(sides).swapaxes(0, 1)
    chosen, *others = (np.array(list(map(links.index_of_id, option.ids))) for option in options)
    rivals = np.setdiff1d(np.concatenate([chosen, *others]), chosen)
    measured = np.flatnonzero(findings.standings.counts)
    is_placed = np.isfinite(ends).all(axis=(1, 2))
    parts: list[Part] = []
    if is_placed[chosen].any():
        stops = {name: route.nodes[name] for name in (route.source, route.target) if name in route.nodes}
        picture = _Map(ends, chosen, rivals, measured[is_placed[measured]], stops)
        parts.append(Chart("map", "A map of the chosen route, its rivals and the links measured.", picture.draw, 5.0))
    if not is_placed.all():
        parts.append(Text(f"Not drawn, for want of coordinates: {counted(int((~is_placed).sum()), 'link')}.", "aside"))
    return Section("Map", parts)


@dataclass(frozen=True)
class _Map:
    ends: Floats  # by link, end and axis
    chosen: Ints
    rivals: Ints
    measured: Ints
    stops: dict[str, list[float]]

    def draw(self, axes: Axes) -> None:
        shown = self.ends[np.concatenate([self.chosen, self.rivals, self.measured])].reshape(-1, 2)
        low, high = np.nanmin(shown, axis=0), np.nanmax(shown, axis=0)
        centre, reach = (low + high) / 2, (0.5 + _MARGIN) * ((high - low).max() or 1.0)
        middles = self.ends.mean(axis=1)
        distance = np.abs(middles - centre).max(axis=1)
        others = np.flatnonzero(distance <= 1.6 * reach)
        others = others[np.unique(middles[others], axis=0, return_index=True)[1]]  # one line for both directions
        self._lines(axes, others[np.argsort(distance[others])[:_MOST_LINES]], FAINT, 0.8, None)
        self._lines(axes, self.chosen, CHOSEN, 3.0, "chosen route")
        self._lines(axes, self.rivals, ALERT, 1.5, "rivals")
        if len(self.measured):
            dots = middles[self.measured[:_MOST_LINES]].T
            axes.plot(*dots, "o", color=INK, mfc="w", ms=4.5, label="measured")
        for name, place in self.stops.items():
            axes.plot(*place, "s", color=INK, ms=7)
            label = shortened(printable(name), 24)
            axes.annotate(
                label, (place[0], place[1]), (6, 6), textcoords="offset points", weight="bold", parse_math=False
            )
        half = (high - low) / 2 + _MARGIN * reach
        axes.update_datalim([centre - half, centre + half])
        axes.autoscale_view()
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_axis_off()

    def _lines(self, axes: Axes, links: Ints, colour: str, width: float, label: str | None) -> None:
        if len(links):  # one broken line is far smaller in SVG than a line each
            x, y = np.concatenate([self.ends[links], np.full((len(links), 1, 2), np.nan)], axis=1).reshape(-1, 2).T
            line = Line2D(x, y, color=colour, linewidth=width, solid_capstyle="round", label=label)
            (axes.add_line if label else axes.add_artist)(line)  # an artist does not widen the view
