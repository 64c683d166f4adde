"""A comparison in words."""

import math

from nextbest.comparing.comparison import Comparison, Score
from nextbest.comparing.estimates import Interval
from nextbest.study.display import aligned, counted, figure


def as_text(comparison: Comparison) -> str:
    setting, reference, tolerance = comparison.setting, comparison.policies[0], comparison.tolerance
    rivals, has_curves = len(comparison.policies) > 1, len(comparison.budgets) > 1
    columns = {
        "budget": lambda score: f"{score.budget:,}" if score.budget < math.inf else "none",
        "policy": lambda score: " ".join(score.policy.split()),
        "observations": lambda score: f"{score.n_observations:,.1f}",
        "loss": lambda score: _within(score.loss, score.loss_interval),
        "correct": lambda score: f"{score.probability_correct:.1%}",
        f"within {tolerance:g}": lambda score: f"{score.probability_good:.1%}",
        "difference": lambda score: _within(score.difference, score.difference_interval) * (score.policy != reference),
        "needed to match": lambda score: _needed(comparison, score) * (score.policy != reference),
    }
    stops_early = any(score.n_observations != score.budget for score in comparison.scores)
    wanted = [True, True, stops_early, True, True, bool(tolerance), rivals, rivals and has_curves]
    shown = [
        [name, *map(cell, comparison.scores)] for (name, cell), on in zip(columns.items(), wanted, strict=True) if on
    ]
    title = (
        f"{counted(comparison.replications, 'replication')} of {setting.description}, "
        f"with {counted(setting.scenario.size, 'alternative')}."
    )
    key = ["Loss is how far the choice truly falls short of the best. Intervals are 95%."]
    key += [f"Difference: this loss less that of {reference}, on the same truths and noise."] * rivals
    key += [f"Needed to match: the observations that give the loss of {reference} at this budget."] * wanted[-1]
    blocks = [[title], aligned(list(zip(*shown, strict=True))), key, comparison.notes]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _within(value: float, interval: Interval) -> str:
    reach = interval[1] - value
    return f"{figure(value, reach)} ± {figure(reach, reach)}" if 0 < reach < math.inf else f"{value:.4g}"


def _needed(comparison: Comparison, score: Score) -> str:
    tried = [own.n_observations for own in comparison.scores if own.policy == score.policy]
    low, high = score.to_match_interval
    if math.isinf(score.to_match):
        return f"over {tried[-1]:,.0f}"
    if score.to_match <= tried[0]:
        return f"{tried[0]:,.0f} or fewer"
    ends = (
        f"{low:,.0f}" if low else f"under {tried[0]:,.0f}",
        f"{high:,.0f}" if high < math.inf else f"over {tried[-1]:,.0f}",
    )
    return f"{score.to_match:,.0f} ({ends[0]} to {ends[1]})"
