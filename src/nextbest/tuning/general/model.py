"""The general model as a tuner sees it: pure functions of the evidence, in the user's units."""

import math
from functools import lru_cache

import numpy as np

from nextbest.numerics.arrays import Flags, Floats
from nextbest.tuning.general.basis import Basis, features, make_basis, payoffs
from nextbest.tuning.general.edges import check_far_edge
from nextbest.tuning.general.lookahead import MOST_DRAWS, Draws, choose, draw
from nextbest.tuning.general.peaks import survey
from nextbest.tuning.general.posterior import Posterior, fit
from nextbest.tuning.general.prior import WeightPrior, drift_features, drift_spans, weight_prior
from nextbest.tuning.history import Evidence
from nextbest.tuning.result import LIKELY, Findings
from nextbest.tuning.settings import Settings
from nextbest.tuning.space import Space


class GeneralModel:
    """Learns whatever the settings leave out."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def suggest(self, evidence: Evidence, last: Floats | None) -> Floats:
        """The next input. If the one wanted is out of reach of the `last`, it is as near as it can be."""
        settings, space = self._settings, self._settings.space
        basis, belief = self._fit(evidence)
        count = len(evidence.outputs)
        if not count and not settings.intercept:
            # One output cannot be compared with anything, so there is nothing to gain by exploring.
            wanted = _best(basis, belief) if last is None else space.snap(last)
        elif evidence.left <= 1:
            wanted = _best(basis, belief)
        elif not belief.noise_known and np.count_nonzero(~np.isnan(evidence.outputs)) > 2 and not settings.quadratic:
            # Every output so far is the same.
            wanted = _farthest(space, evidence.inputs, np.random.default_rng([settings.seed, count]))
        else:
            wanted = choose(space, basis, belief, evidence, settings.seed)
            # Demand falls with price, and a declared quadratic hides nothing.
            if settings.unit_cost is None and not settings.quadratic:
                wanted = check_far_edge(space, basis, belief, evidence, wanted)
        return space.tidy(np.clip(wanted, *space.within_reach(last))) if space.restricted else wanted

    def expected_output(self, evidence: Evidence) -> float:
        """The total from holding the best known input. What is still to be learnt is not counted."""
        basis, belief = self._fit(evidence)
        each = self._payoff(evidence, basis, belief, _best(basis, belief))
        return 0.0 if not evidence.left else math.nan if each is None else evidence.left * each

    def predict(self, evidence: Evidence, inputs: Floats) -> tuple[Floats, Floats]:
        """The mean and sd of the payoff at (row, input) points, or NaN where the data cannot say."""
        basis, belief = self._fit(evidence)
        terms = payoffs(basis, inputs)
        mean = self._settings.sign * terms @ belief.mean
        sd = np.sqrt(np.maximum(np.vecdot(terms @ belief.covariance, terms), 0.0))
        unknown = np.full(len(inputs), np.nan)
        if not self._has_level(evidence):
            return unknown, unknown
        return mean, sd if belief.noise_known else unknown

    def findings(self, evidence: Evidence) -> Findings:
        """Summarise draws from the belief."""
        space = self._settings.space
        basis, belief = self._fit(evidence)
        draws = draw(basis, belief, MOST_DRAWS, self._settings.seed, 0)
        best = draws.levels[0]
        low, high = np.quantile(draws.peaks, [0.025, 0.975], axis=0, method="nearest")
        at_edge = space.at_edge(best)
        not_concave = at_edge & _sags(space, basis, draws, best)
        return Findings(
            best=space.tidy(best),
            expected_output=self._payoff(evidence, basis, belief, best),
            peak_low=space.tidy(np.minimum(low, best)),
            peak_high=space.tidy(np.maximum(high, best)),
            outside=not_concave | (at_edge & ((draws.peaks == best).mean(axis=0) > 0.5)),
            not_concave=not_concave,
            noise_sd=belief.noise_sd if belief.noise_known else None,
        )

    def _has_level(self, evidence: Evidence) -> bool:
        """Whether anything gives the outputs a size."""
        settings = self._settings
        return (
            bool(settings.intercept and settings.slope and settings.curvature) or not np.isnan(evidence.outputs).all()
        )

    def _payoff(self, evidence: Evidence, basis: Basis, belief: Posterior, point: Floats) -> float | None:
        payoff = float(self._settings.sign * payoffs(basis, point[None])[0] @ belief.mean)
        return payoff if self._has_level(evidence) else None

    def _fit(self, evidence: Evidence) -> tuple[Basis, Posterior]:
        settings, space = self._settings, self._settings.space
        inputs, outputs = evidence.inputs, settings.sign * evidence.outputs
        if not settings.intercept and not self._has_level(evidence):
            # A stand-in result anchors the flat intercept, and says nothing of the shape.
            inputs, outputs = (space.low + space.high)[None] / 2, np.ones(1)
        seen, told = np.concatenate([evidence.inputs, [space.low, space.high]]), ~np.isnan(outputs)
        spans = len(drift_spans(len(inputs))) if settings.drift else 0
        basis, prior = _setup(settings, tuple(seen.min(axis=0).tolist()), tuple(seen.max(axis=0).tolist()), spans)
        columns, size = features(basis, inputs), basis.size
        if settings.drift:
            columns = np.hstack([columns, drift_features(basis, inputs)])
        belief = fit(columns[told], outputs[told], prior, settings.noise_sd)
        return basis, belief._replace(mean=belief.mean[:size], covariance=belief.covariance[:size, :size])


@lru_cache(maxsize=8)
def _setup(settings: Settings, lowest: tuple[float], highest: tuple[float], spans: int) -> tuple[Basis, WeightPrior]:
    """What rarely changes from one period to the next."""
    basis = make_basis(settings, np.array(lowest), np.array(highest))
    return basis, weight_prior(settings, basis, spans * (1 + len(lowest)))


def _best(basis: Basis, belief: Posterior) -> Floats:
    return np.array(survey(basis, belief.mean[None], belief.mean[None])[0][0])


def _farthest(space: Space, tried: Floats, rng: np.random.Generator) -> Floats:
    """An input far from all those tried."""
    options = space.snap(rng.uniform(space.low, space.high, (64, space.size)))
    gaps = np.abs((options[:, None] - tried) / (space.high - space.low)).sum(axis=2).min(axis=1)
    return np.array(options[gaps.argmax()])


def _sags(space: Space, basis: Basis, draws: Draws, best: Floats) -> Flags:
    """For each input, whether the response between the bounds probably lies below its chord, on average."""
    found = []
    chord_less_curve = np.array([0.5, *[-1 / 7] * 7, 0.5])
    for axis in np.eye(space.size, dtype=np.bool_):
        line = np.where(axis, np.linspace(space.low, space.high, len(chord_less_curve)), best)
        found.append(np.mean(draws.weights @ (chord_less_curve @ payoffs(basis, line)) > 0) > LIKELY)
    return np.array(found)
