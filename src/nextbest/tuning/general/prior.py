"""What is believed before any data, in a form that has no units.

Each weight that the user left out is normal, in proportion to an *amplitude*: the fall from the centre to the bounds
of a typical response. The amplitude's ratio to the noise, the response's typical form, its roughness and its rate of
drift each have a few values, and every combination is one hypothesis.
"""

from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.tuning.general.basis import CENTRE, CURVATURE, FIRST_WAVE, FREQUENCY, HALF_WIDTH, SLOPE, Basis
from nextbest.tuning.settings import Settings

TYPICAL_RATIO = 10.0
RATIOS = TYPICAL_RATIO * 2.0 ** np.array([-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5.5, 7, 9, 11, 14, 17])
RATIO_LOG_CHANCES = -2.5 * np.log1p(np.log(RATIOS / TYPICAL_RATIO) ** 2 / 6)  # heavy tails: a guess, soon overruled

# People put bounds around where they expect the peak, and demand falls with price. Neither is assumed.
FORMS = np.array([1.0, 0.0, -1.0])
FORM_LOG_CHANCES = np.log([0.88, 0.08, 0.04])

_ROUGHNESS = {0.0: 0.4, 0.2: 0.4, 0.8: 0.2}  # sd of the departure from a quadratic, in amplitudes: its chance
_WAVE_LENGTH = 0.7  # length scale of that departure, a Matérn 5/2 process, in half-widths
_DRIFTS = (0.03, 0.15, 0.6)  # sd of the peak's travel over the horizon, in half-widths
_AGE_RATIO = 1.6


class WeightPrior(NamedTuple):
    """Beliefs about the weights. Columns that are neither `scaled` nor `free` are known."""

    mean: Floats  # as given by the user, and otherwise 0
    free: Floats  # (column, free column), picking those with a flat prior or the user's own
    free_precision: Floats  # (free column, free column)
    flat: bool  # whether the intercept's prior is flat
    scaled: Floats  # (column, scaled column), picking those whose prior scales with the amplitude
    sds: Floats  # (shape, scaled column, 1), in amplitudes; a shape is a roughness and a rate of drift
    typical: Floats  # (shape, 1, scaled column): their mean for the first form, in those sds
    shape_log_chances: Floats
    drift_variances: Floats  # (shape,): of a slope's change in one period, in amplitudes squared


def weight_prior(settings: Settings, basis: Basis, drift_columns: int) -> WeightPrior:
    """The prior for the basis's columns, followed by those from `drift_features`."""
    size = basis.size + drift_columns
    mean, user_sd, typical, base, waves = np.zeros((5, size))
    scaled = np.ones(size, dtype=np.bool_)
    scaled[0], user_sd[0] = False, np.inf

    def blocks(columns: Floats) -> Floats:
        return columns[1 : basis.first_pair].reshape(-1, basis.block)

    blocks(base)[:, SLOPE], blocks(base)[:, CURVATURE], blocks(typical)[:, CURVATURE] = 0.9, 0.4, 1.0
    base[basis.first_pair : basis.size] = 0.5
    if settings.unit_cost is not None:
        base[1 + SLOPE], base[1 + CURVATURE], typical[1 + SLOPE], typical[1 + CURVATURE] = 0.4, 0.2, -1.0, 0.0
    frequencies = np.outer(basis.axes[FREQUENCY], np.arange(1, basis.block - FIRST_WAVE + 1))
    spectrum = (5 + (_WAVE_LENGTH * frequencies) ** 2) ** -3.0
    blocks(waves)[:, FIRST_WAVE:] = np.sqrt(2 * spectrum / spectrum.sum(axis=1, keepdims=True))

    half_width = float(basis.axes[HALF_WIDTH, 0])
    for column, given, sign, unit in (
        (0, settings.intercept, settings.sign, 1.0),
        (1 + SLOPE, settings.slope, settings.sign, half_width),
        (1 + CURVATURE, settings.curvature, 1.0, half_width**2),
    ):
        if given:
            scaled[column], mean[column], user_sd[column] = False, sign * given.mean * unit, given.sd * unit

    roughness = {0.0: 1.0} if settings.quadratic else _ROUGHNESS
    # The slope changes by twice the curvature times the peak's travel.
    drifts = [2 * travel / np.sqrt(settings.horizon) for travel in _DRIFTS] if settings.drift else [0.0]
    shapes = np.array([(rough, drift, chance) for rough, chance in roughness.items() for drift in drifts])
    sds = base + shapes[:, :1] * waves
    sds[:, basis.size :] = shapes[:, 1:2]
    free, sds = user_sd > 0, sds[:, scaled]
    return WeightPrior(
        mean=mean,
        free=np.eye(size)[:, free],
        free_precision=np.diag(user_sd[free] ** -2.0),
        flat=not settings.intercept,
        scaled=np.eye(size)[:, scaled],
        sds=sds[:, :, None],
        typical=(typical[scaled] / np.where(sds > 0, sds, 1.0))[:, None],
        shape_log_chances=np.log(shapes[:, 2]),
        drift_variances=shapes[:, 1] ** 2,
    )


def drift_spans(count: int) -> Floats:
    """Cut `count` periods into runs that grow geometrically with age, so that a long history needs few columns."""
    ends = [0.0, 3.0]
    while ends[-1] < count:
        ends.append(ends[-1] * _AGE_RATIO)
    return np.diff(ends)


def drift_features(basis: Basis, inputs: Floats) -> Floats:
    """Columns for random walks of the level and of each slope, backwards from the next period, where all are 0."""
    ages, spans = np.arange(len(inputs), 0, -1.0), drift_spans(len(inputs))
    ramps = np.clip(ages[:, None] - (spans.cumsum() - spans), 0, spans) / np.sqrt(spans)
    moving = np.column_stack([np.full(len(inputs), 0.5), (inputs - basis.axes[CENTRE]) / basis.axes[HALF_WIDTH]])
    return np.hstack([column[:, None] * ramps for column in moving.T])
