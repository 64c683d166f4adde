"""A result in words, for a terminal, a notebook or a report."""

import math
from collections.abc import Sequence
from html import escape

from nextbest.study.display import aligned, chance, counted, figure
from nextbest.study.result import Option, Result, Standing
from nextbest.tables.storing import runs

_LISTED = 10
_LONGEST_LIST = 100  # letters, of a choice of several with their descriptions
_DIGITS = 6  # of an exact value, unless more tell it from another
NODES = 8  # of a rival route that are named
_STRETCHES = 3
NO_ROUTE = "No route is left: every one has a link that is excluded or set aside."
_STOPS = {
    "budget": "the budget is spent",
    "confidence": "the guarantee is reached",
    "failures": "failed trials stand in the way of a better answer",
    "not worth the cost": "more observations are not worth their cost",
    "time limit": "the time limit is reached",
    "interrupted": "interrupted",
    "exhausted": "nothing is left to measure",
    "workers lost": "the workers were lost",
}


def _is_too_early(result: Result) -> bool:
    of_proxies = sum(use.n_observations for use in result.tests if use.proxy)
    return result.n_observations == of_proxies and math.isinf(result.expected_loss)


def _has_others(result: Result) -> bool:
    """Whether choosing none is a choice between alternatives and a bar."""
    return result.chooses == "alternative" and bool(result.runners_up)


def headline(result: Result, most_nodes: int = 8 * NODES) -> str:
    if _is_too_early(result):
        lacking = f"{result.real_tests} result" if result.real_tests else "results"
        return f"No {lacking} yet, so there is nothing to choose between."
    if result.options:
        choice = result.options[0]
        name = f"the route {_abridged(choice.nodes, most_nodes)}" if choice.nodes else choice.name
        return _advice(name, result.options)
    if result.chooses == "route":
        return NO_ROUTE
    if not result.chosen and not result.runners_up:
        return "Every alternative is set aside or excluded, so there is nothing to choose."
    if not result.chosen:
        bar = "threshold" if result.best == [] else "fallback"
        return f"Choose none: no alternative looks better than the {bar}."
    if isinstance(result.best_id, list):
        names = ", ".join(standing.label for standing in result.chosen[:_LISTED])
        names = names if len(names) <= _LONGEST_LIST else ", ".join(result.best_id[:_LISTED])
        names += ", ..." * (len(result.chosen) > _LISTED)
        return f"Choose {counted(len(result.chosen), 'alternative')}: {names}"
    return _advice(result.chosen[0].label, [*result.chosen, *result.runners_up])


def _advice(name: str, listed: Sequence[Standing | Option]) -> str:
    estimate, interval = _figures(listed)[0]
    return f"Choose {name}: estimated at {estimate}" + f" (95% interval {interval})" * (" to " in interval)


def facts(result: Result) -> list[tuple[str, str]]:
    """Labelled figures, in the order to read them."""
    it_is = "exactly right" if isinstance(result.best_id, list) and not result.options else "the best"
    lines = [(f"Posterior probability that this is {it_is}", chance(result.probability_best))]
    if result.tolerance:
        lines.append((f"Posterior probability that it is within {result.tolerance:g}", chance(result.probability_good)))
    loss = result.expected_loss
    lines.append(("Posterior expected loss", figure(loss, loss) if loss > 1e-4 or math.isinf(loss) else f"{loss:.2g}"))
    if _is_too_early(result) or not (
        result.options or result.chosen or _has_others(result)
    ):  # there is no choice for them to be about
        lines.clear()
    if result.confidence is not None:
        promise = f"Guarantee (within {result.tolerance:g}, {100 * result.confidence:g}% confidence)"
        lines.append((promise, "reached" if result.guarantee_reached else "not reached"))
    others = [
        f"{count:,} {state}" for count, state in ((result.n_failed, "failed"), (result.n_pending, "pending")) if count
    ]
    label = "Observations" + ", of all tests" * (len(result.tests) > 1)
    lines.append((label, f"{result.n_observations:,}" + f" (and {', '.join(others)})" * bool(others)))
    if result.tests:
        spent = sum(use.cost - use.pending_cost for use in result.tests)
        awaited = sum(use.pending_cost for use in result.tests)
        lines.append(("Spent", f"{spent:,.10g}" + f" (and {awaited:,.10g} pending)" * bool(awaited)))
    if result.stop_reason:
        lines.append(("Reason to stop", _STOPS[result.stop_reason]))
    return lines


def rows_by_test(result: Result) -> list[tuple[str, ...]]:
    """A header, then what each test has given and cost. Empty without tests."""
    if not result.tests:
        return []
    table: list[tuple[str, ...]] = [("test", "results", "spent", "pending", "cost of pending")]
    for use in result.tests:
        numbers = use.n_observations, use.cost - use.pending_cost, use.n_pending, use.pending_cost
        table.append((use.name + " (proxy)" * use.proxy, *(f"{number:,.10g}" for number in numbers)))
    return [row if result.n_pending else row[:3] for row in table]


def cells(standings: Sequence[Standing]) -> list[tuple[str, str, str, str]]:
    figures = zip(standings, _figures(standings), strict=True)
    return [(standing.label, *own, f"{standing.n_observations:,}") for standing, own in figures]


def _figures(listed: Sequence[Standing | Option]) -> list[tuple[str, str]]:
    """Each one's estimate and interval."""
    exact = {f"{each.estimate:.15g}": each.estimate for each in listed if each.low == each.high}.values()
    digits = next(n for n in range(_DIGITS, 16) if len({f"{value:.{n}g}" for value in exact}) == len(exact))
    return [_estimate_and_interval(each, digits) for each in listed]


def _estimate_and_interval(of: Standing | Option, digits: int) -> tuple[str, str]:
    if not (width := (of.high - of.low) / 2) and math.isfinite(of.estimate):
        whole = len(f"{abs(of.estimate):.0f}")
        return f"{of.estimate:,.{max(digits, whole) if whole <= 15 else digits}g}", "exact"
    low, high = figure(of.low, width), figure(of.high, width)
    interval = "unknown" if not math.isfinite(width) else "exact" if low == high else f"{low} to {high}"
    return figure(of.estimate, width), interval


def option_cells(result: Result) -> list[tuple[str, str, str, str]]:
    """A header, the choice, its rivals and the rest. A rival route is named by the stretches in which it differs."""
    names = [_stretch(option, result.options[0]) if option.nodes else option.name for option in result.options]
    figures = zip(names, _figures(result.options), result.options, strict=True)
    lines = [(name, *own, chance(each.probability_best)) for name, own, each in figures]
    if (rest := 1 - sum(each.probability_best for each in result.options)) >= 0.001:
        lines.append((f"other {result.chooses}s", "", "", chance(rest)))
    return [(result.chooses, "estimate", "95% interval", "chance of best"), *lines]


def _stretch(route: Option, chosen: Option) -> str:
    shared = set(chosen.ids)
    own = [place for place, link in enumerate(route.ids) if link not in shared]
    if not own:
        return _abridged(route.nodes, NODES)
    spans = runs(own)
    parts = [
        _abridged(route.nodes[start : stop + 1], max(NODES // len(spans), 4)) for start, stop in spans[:_STRETCHES]
    ]
    parts += [f"(and {len(spans) - _STRETCHES:,} more)"] * (len(spans) > _STRETCHES)
    stretch = "... " * bool(own[0]) + " ... ".join(parts) + " ..." * (own[-1] + 1 < len(route.ids))
    return stretch + f" by link {', '.join(route.ids[place] for place in own[:_STRETCHES])}" * (
        route.nodes == chosen.nodes
    )


def _abridged(nodes: list[str], most: int) -> str:
    half = most // 2
    return " → ".join(
        nodes if len(nodes) <= most + 1 else [*nodes[:half], f"({len(nodes) - most:,} more)", *nodes[-half:]]
    )


def rows(result: Result) -> list[tuple[str, ...]]:
    """A header, then the choice and the runners-up. Empty before there is anything to tell."""
    if _is_too_early(result):
        return []
    if result.chooses != "alternative":
        lines = option_cells(result) if result.options else []
        return [("chosen" * (place == 1), *line) for place, line in enumerate(lines)]
    counts = f"{result.real_tests} results" if result.real_tests else "observations"
    table: list[tuple[str, ...]] = [("", "alternative", "estimate", "95% interval", counts)]
    chosen = result.chosen[:_LISTED]
    listed = cells([*chosen, *result.runners_up])
    table += [("chosen", *line) for line in listed[: len(chosen)]]
    if len(result.chosen) > _LISTED:
        table.append(("chosen", f"and {len(result.chosen) - _LISTED:,} more", "", "", ""))
    return table + [("", *line) for line in listed[len(chosen) :]]


def as_text(result: Result) -> str:
    labelled = facts(result)
    width = max(len(label) for label, _ in labelled) + 1
    blocks = [
        [headline(result)],
        [f"{label + ':':{width}} {value}" for label, value in labelled],
        aligned(rows_by_test(result), "<>>>>"),
        aligned(rows(result), "<<>>>"),
        result.notes,
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def as_html(result: Result) -> str:
    def table(lines: Sequence[Sequence[str]], first_tag: str) -> str:
        html = ""
        for place, line in enumerate(lines):
            tag = "td" if place else first_tag
            html += "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in line) + "</tr>"
        return f"<table>{html}</table>"

    notes = "".join(f"<p>{escape(note)}</p>" for note in result.notes)
    tables = "".join(table(lines, "th") for lines in (rows_by_test(result), rows(result)) if lines)
    parts = f"<p><b>{escape(headline(result))}</b></p>{table(facts(result), 'td')}{tables}{notes}"
    return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'
