"""What was learnt across alternatives, and whether to trust it."""

from functools import partial
from itertools import compress

import numpy as np
from matplotlib.axes import Axes

from nextbest.features import insight
from nextbest.features.forecast import Forecast
from nextbest.goals.contenders import Contenders
from nextbest.numerics.arrays import Floats
from nextbest.report.drawing import CHOSEN, FAINT, OTHER, height_of_rows, label_numbers, label_rows
from nextbest.report.findings import Findings
from nextbest.report.section import Chart, Part, Section, Table, Text

_TITLE = "What the results teach about the rest"
_BARS, _MOST_DOTS = 12, 600
_FEWEST, _FEWEST_TO_BELIEVE = 5, 20  # measured alternatives


def learnt(findings: Findings) -> Section:
    posterior = findings.standings.posterior
    if not isinstance(posterior, Contenders):
        return Section(_TITLE, [])
    if np.count_nonzero(findings.standings.counts) < _FEWEST:
        return Section(_TITLE, _proxies(findings, posterior.forecast))
    forecast = posterior.forecast
    return Section(_TITLE, [*_predictions(findings, posterior), *_features(forecast), *_proxies(findings, forecast)])


def _predictions(findings: Findings, posterior: Contenders) -> list[Part]:
    check = insight.left_out(posterior.forecast, posterior.averages)
    if not np.ptp(check.result):
        return []
    errors, count = check.result - check.predicted, len(check.result)
    # A plain average misses a result that it leaves out by this much more than one that it includes.
    explained = 1 - (errors**2).mean() / (check.result.var() * (count / (count - 1)) ** 2)
    verdict = "no better than their average does, so give little weight to estimates of what has not been measured"
    if explained >= 0.05:
        verdict = f"with {explained:.0%} less squared error than their average does"
    text = (
        f"Each of {count:,} measured alternatives was left out in turn, and predicted from the others. The model "
        f"predicts them {verdict}. Its 95% intervals held {(np.abs(errors) <= 1.96 * check.sd).mean():.0%} of them."
    )
    if findings.result.real_tests:
        text += (
            " The predictions use the proxies' results too, its own among them, so one without any may be harder."
            if posterior.forecast.evidence.source.any()
            else " No proxy's result helped to make the predictions."
        )
    if count < _FEWEST_TO_BELIEVE:
        text += " With so few results, these figures and those below are rough."
    if np.isfinite(posterior.taming.edge):
        text += " The error of very bad results is counted on a scale that draws them in."
    tamed = np.array([check.predicted, check.result])[:, :_MOST_DOTS]
    pairs = findings.campaign.problem.sign * posterior.taming.wild(tamed)
    description = "Each result against its prediction from the other results."
    return [Text(text), Chart("predictions", description, partial(_draw_predictions, findings, *pairs), 3.4)]


def _draw_predictions(findings: Findings, predicted: Floats, result: Floats, axes: Axes) -> None:
    ends = [min(predicted.min(), result.min()), max(predicted.max(), result.max())]
    axes.plot(ends, ends, color=OTHER, linestyle="--", linewidth=1, label="perfect prediction")
    axes.plot(predicted, result, "o", color=CHOSEN, ms=4, mew=0, alpha=0.7)
    label_numbers(axes, axes.xaxis, "predicted from the others")
    label_numbers(axes, axes.yaxis, f"measured {findings.quantity}")
    axes.grid()


def _features(forecast: Forecast) -> list[Part]:
    if not forecast.fit.kernel.space.columns:
        return []
    shares, unexplained = insight.importance(forecast)
    bars = list(shares.items())
    if len(bars) > _BARS:
        bars[_BARS - 1 :] = [(f"{len(bars) - _BARS + 1:,} others", sum(share for _, share in bars[_BARS - 1 :]))]
    text = "Which features matter: each bar is a column's share of the differences between alternatives, as fitted."
    if forecast.evidence.source.any():
        text += " The proxies' results are part of that fit, so a column may matter more to them than to the outcome."
    description = "Shares of the differences: " + ", ".join(f"{name} {share:.0%}" for name, share in bars) + "."
    return [
        Text(text),
        Chart("features", description, partial(_draw_shares, bars, unexplained), height_of_rows(len(bars))),
    ]


def _draw_shares(bars: list[tuple[str, float]], unexplained: float, axes: Axes) -> None:
    names, shares = zip(*bars, ("none of them", unexplained), strict=True)
    drawn = axes.barh(range(len(names)), 100 * np.array(shares), height=0.65, color=[CHOSEN] * len(bars) + [FAINT])
    axes.bar_label(drawn, [f"{share:.0%}" for share in shares], padding=3)
    axes.margins(x=0.12)
    label_rows(axes, names)
    label_numbers(axes, axes.xaxis, "share, %")


def _proxies(findings: Findings, forecast: Forecast) -> list[Part]:
    if (menu := findings.campaign.menu) is None:
        return []
    names, evidence = compress(menu.names, menu.proxy), forecast.evidence
    correlations = insight.correlations(forecast)[1:] * menu.sign[menu.proxy]
    is_paired = np.isin(evidence.alternative, evidence.alternative[evidence.source == 0])
    rows = []
    for source, (name, correlation) in enumerate(zip(names, correlations, strict=True), 1):
        pairs = int((is_paired & (evidence.source == source)).sum())
        rows.append([name, f"{correlation:.2f}" if pairs >= _FEWEST else "too early to say", f"{pairs:,}"])
    header = ["proxy", "correlation with the real outcome", "alternatives with both"]
    return [Table("How far each proxy can be trusted", header, rows, numeric=(1, 2))] if rows else []
