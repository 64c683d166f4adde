"""Bayesian linear regression, averaged over the prior's hypotheses and summarised as one normal belief."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import allocating_kernel
from nextbest.tuning.general.prior import FORM_LOG_CHANCES, FORMS, RATIO_LOG_CHANCES, RATIOS, TYPICAL_RATIO, WeightPrior


class Posterior(NamedTuple):
    """A normal belief about the weights, in the output's units."""

    mean: Floats
    covariance: Floats
    noise_sd: float
    drift_variance: float  # of a slope's change in one period
    noise_known: bool  # given, or estimated; if not, `noise_sd` is a stand-in that only sets the scale


class _Sums(NamedTuple):
    gram: Floats
    cross: Floats
    squares: float
    freedom: int  # 0 if the noise sd is known to be 1
    ratio_log_chances: Floats


_LEAST_NOISE = 1e-5  # as a share of the outputs' spread: the largest ratio must cover noise-free data
# Until two results can be compared, the ratio's heavy tail would make every input look worth trying.
_ONLY_TYPICAL = np.where(RATIOS == TYPICAL_RATIO, 0.0, -np.inf)


def fit(features: Floats, outputs: Floats, prior: WeightPrior, noise_sd: float | None) -> Posterior:
    """Condition the prior on (row, column) features and their outputs. A flat intercept needs at least one row."""
    count, mean = len(outputs), prior.mean.copy()
    residuals = outputs - features @ mean
    if prior.flat:
        mean[0] = residuals.sum() / count
        residuals -= mean[0]
    spread = math.sqrt(residuals @ residuals / max(count, 1))
    freedom = count - prior.free.shape[1]
    noise_known = noise_sd is not None or (freedom > 0 and spread > 1e-14 * abs(mean[0]))
    if not noise_known:
        given = np.abs(prior.mean[1:]).max()
        stand_in = float(given or abs(mean[0]) or 1.0) / TYPICAL_RATIO
        noise_sd = stand_in * 1e-6 if given and freedom > 0 else stand_in  # the user's coefficients fit exactly

    unit = noise_sd or spread
    residuals /= unit
    sums = _Sums(
        features.T @ features,
        residuals @ features,
        float(residuals @ residuals) * (1 + _LEAST_NOISE**2),
        0 if noise_sd else freedom,
        RATIO_LOG_CHANCES if freedom > 0 and noise_known else _ONLY_TYPICAL,
    )
    found = _average(sums, prior, unit)
    if noise_sd is None and prior.free_precision.any():
        for _ in range(3):  # the user's prior is not in proportion to the noise, so its weight needs the estimate
            found = _average(sums, prior, unit * found.noise_sd)
    variance = unit * unit
    return Posterior(
        mean + unit * found.mean,
        variance * found.covariance,
        unit * found.noise_sd,
        variance * found.drift_variance,
        noise_known,
    )


def _average(sums: _Sums, prior: WeightPrior, noise_sd: float) -> Posterior:
    """One eigendecomposition for each shape serves all its hypotheses."""
    # Integrate out the free weights: they are `fitted`, plus their share of `lift @ scaled weights`, plus noise.
    free = prior.free
    precision = free.T @ sums.gram @ free + prior.free_precision * noise_sd**2
    free_covariance = free @ (1 / precision if len(precision) == 1 else np.linalg.inv(precision)) @ free.T
    fitted = free_covariance @ sums.cross
    lift = prior.scaled - free_covariance @ sums.gram @ prior.scaled
    gram = prior.scaled.T @ sums.gram @ lift
    strengths, vectors = np.linalg.eigh(prior.sds * gram * prior.sds.mT)
    modes = lift @ (prior.sds * vectors)
    chances, means, variances, noise_variance, drift_variance = _weigh(
        strengths,
        sums.cross @ modes,
        (prior.typical @ vectors).reshape(strengths.shape),
        max(sums.squares - float(sums.cross @ fitted), 0.0),
        sums.freedom,
        prior.shape_log_chances[:, None] + sums.ratio_log_chances,
        prior.drift_variances,
    )
    means = (means @ modes.mT).reshape(len(chances), len(lift))
    mean = chances @ means
    means -= mean
    covariance = ((modes * variances) @ modes.mT).sum(axis=0) + (means.T * chances) @ means
    return Posterior(
        mean + fitted, covariance + noise_variance * free_covariance, math.sqrt(noise_variance), drift_variance, True
    )


@allocating_kernel
def _weigh(
    strengths: Floats, signal: Floats, typical: Floats, squares: float, freedom: int, log_prior: Floats, drifts: Floats
) -> tuple[Floats, Floats, Floats, float, float]:
    """Return each hypothesis's chance and its modes' means, then the averages of the modes', noise and drift variances.

    The first three arguments are (shape, mode). Each hypothesis takes its own likeliest noise sd.
    """
    shapes, size = strengths.shape
    each = len(RATIOS) * len(FORMS)
    chances, noise_sds = np.empty(shapes * each), np.empty(shapes * each)
    means, shrinkage = np.empty((shapes, each, size)), np.empty((shapes, len(RATIOS), size))
    top = -np.inf
    for shape in range(shapes):
        for index, ratio in enumerate(RATIOS):
            # With t = 1 / noise sd, the log likelihood is freedom·log t − (a·t² − 2·b·t + c − log_volume) / 2.
            a, b, c, volume, log_volume = squares, 0.0, 0.0, 1.0, 0.0
            for j in range(size):
                strength = ratio**2 * max(strengths[shape, j], 0.0)
                kept = shrinkage[shape, index, j] = 1 / (1 + strength)
                a -= kept * (ratio * signal[shape, j]) ** 2
                b += kept * ratio * typical[shape, j] * signal[shape, j]
                c += kept * strength * typical[shape, j] ** 2
                volume *= kept
                if volume < 1e-200:
                    volume, log_volume = 1.0, log_volume + math.log(volume)
            a, log_volume = max(a, 1e-13 * squares, 1e-100), log_volume + math.log(volume)
            for form, side in enumerate(FORMS):
                t = (side * b + math.sqrt((side * b) ** 2 + 4 * a * freedom)) / (2 * a) if freedom else 1.0
                place = index * len(FORMS) + form
                log_chance = freedom * math.log(t) - (a * t * t - 2 * side * b * t + side**2 * c - log_volume) / 2
                log_chance += log_prior[shape, index] + FORM_LOG_CHANCES[form]
                chances[shape * each + place], noise_sds[shape * each + place] = log_chance, 1 / t
                top = max(top, log_chance)
                for j in range(size):
                    pull = ratio * signal[shape, j] + side / t * typical[shape, j]
                    means[shape, place, j] = ratio * shrinkage[shape, index, j] * pull

    total = 0.0
    for hypothesis in range(len(chances)):
        chances[hypothesis] = math.exp(max(chances[hypothesis] - top, -200.0))
        total += chances[hypothesis]
    variances, noise_variance, drift_variance = np.zeros((shapes, 1, size)), 0.0, 0.0
    understatement = 1 + 2 / freedom if freedom else 1.0  # of the noise variance's mean, by its likeliest value
    for hypothesis in range(len(chances)):
        chances[hypothesis] /= total
        shape, index = hypothesis // each, hypothesis % each // len(FORMS)
        share = chances[hypothesis] * noise_sds[hypothesis] ** 2 * understatement
        noise_variance += share
        drift_variance += share * RATIOS[index] ** 2 * drifts[shape]
        for j in range(size):
            variances[shape, 0, j] += share * RATIOS[index] ** 2 * shrinkage[shape, index, j]
    return chances, means, variances, noise_variance, drift_variance
