"""Refits a normal belief to its whole history: the pooled prior and noise, and the noise that replications share."""

import math
from typing import TYPE_CHECKING

from nextbest.beliefs import pooling as at
from nextbest.beliefs.history import History
from nextbest.beliefs.pooling import noise_dof
from nextbest.beliefs.sharing import REPLICATIONS
from nextbest.beliefs.skew import clear_skew
from nextbest.numerics.jit import kernel
from nextbest.numerics.peak import climb

if TYPE_CHECKING:
    from nextbest.beliefs.normal import Normal

_FIT_ROUNDS = 3


@kernel
def refit(belief: "Normal", history: History) -> bool:
    fit, sharing = belief.pool.fit, belief.sharing
    sharing.switch_off()
    fit[at.OWN_FRACTION] = 1.0
    _recount(belief, history)
    belief.skew[0] = clear_skew(history, belief.tally, belief.pool.value)
    _learn(belief)
    if belief.pooled and history.extent[1] > 1:
        total = _total_squares(belief)
        for alternative in range(len(belief.mean)):
            sharing.whole_noise[alternative] = belief.noise[alternative]
        # Each test alone can be fooled: one by a prior of the wrong shape, the other by regression to the mean.
        if sharing.is_evident(belief, history, True) and sharing.is_evident(belief, history, False):
            for turn in range(_FIT_ROUNDS):
                if turn:
                    sharing.fit_loadings(belief, history, belief.own_noise)
                sharing.remove_offsets(belief, history, turn > 0)
                fit[at.OWN_FRACTION] = min(max(_total_squares(belief) / total, 1e-18), 1.0)
                _learn(belief)
        else:
            _recount(belief, history)
    belief.assume(0.0, at.CAUTION)
    return bool(sharing.offsets[REPLICATIONS] or not fit[at.HAS_SCALE])


@kernel
def _recount(belief: "Normal", history: History) -> None:
    belief.tally.forget()
    for alternative in range(len(belief.mean)):
        belief.given.stated_precision[alternative] = belief.given.stated_average[alternative] = 0.0
    for entry in range(history.extent[0]):
        belief.take(history, entry)


@kernel
def _total_squares(belief: "Normal") -> float:
    total = 0.0
    for squares in belief.tally.squares:
        total += squares
    return total


@kernel
def _learn(belief: "Normal") -> None:
    """Alternate between the pooled fit and how far out each alternative is, starting from none being unusual."""
    fit = belief.pool.fit
    fit[at.NOISE_DOF] = noise_dof(belief.tally)
    _choose_units(belief)
    fit[at.RATIO] = fit[at.RATIO_SD] = 0.0
    if not (belief.pool.learns_prior or belief.pool.learns_noise):
        belief.settle_all()
        return
    for turn in range(_FIT_ROUNDS):
        _gather(belief, turn > 0)
        if not turn and belief.pool.learns_prior and 0.0 < fit[at.SQUARES] < 1e-6 * fit[at.REPEATS]:
            fit[at.RATIO] = min(math.log(fit[at.REPEATS] / fit[at.SQUARES]), 250.0)  # as with a penalty value
        if fit[at.ROWS] and fit[at.HAS_SCALE]:
            fit[at.RATIO], fit[at.RATIO_SD] = climb(belief.pool, fit[at.RATIO])
        # The typical noise is itself an estimate.
        known = fit[at.REPEATS] + 0.5 * fit[at.ROWS]
        fit[at.NOISE_DOF_USED] = max(1.0 / (1.0 / fit[at.NOISE_DOF] + 1.0 / known), 2.0)
        belief.assume(0.0, 1.0)


@kernel
def _choose_units(belief: "Normal") -> None:
    """Take the origin and the unit from the data, so that their own origin and unit change nothing."""
    fit = belief.pool.fit
    rows = middle = squares = repeats = said = 0.0
    for alternative in range(len(belief.mean)):
        average, precision = belief.evidence(alternative, 1.0)
        if precision:
            rows += 1.0
            squares += (average - middle) ** 2 * (rows - 1.0) / rows if rows > 1.0 else 0.0
            middle += (average - middle) / rows
            squares += belief.tally.squares[alternative]
            repeats += max(belief.tally.observed[alternative] - 1.0, 0.0)
        if not belief.pool.learns_noise:
            said += belief.given.noise[alternative] / len(belief.mean)
        elif not belief.pool.learns_prior:
            said += belief.given.prior_variance[alternative] / len(belief.mean)
    variance = said if said else squares / max(rows + repeats - 1.0, 1.0)
    fit[at.HAS_SCALE] = variance > 0.0
    fit[at.ORIGIN], fit[at.REPEATS] = middle, repeats
    fit[at.UNIT] = math.sqrt(variance) if variance else abs(middle) if middle else 1.0
    fit[at.CENTRE] = middle
    fit[at.SPREAD] = fit[at.NOISE] = fit[at.CENTRE_VARIANCE] = fit[at.UNIT] ** 2


@kernel
def _gather(belief: "Normal", settled: bool) -> None:
    """Fill the pool's rows. Unless `settled`, every alternative is taken as typical."""
    pool, fit = belief.pool, belief.pool.fit
    unit, row, squares = fit[at.UNIT], 0, 0.0
    for alternative in range(len(belief.mean)):
        noise = belief.given.noise[alternative] * fit[at.OWN_FRACTION]
        if pool.learns_noise:
            noise = belief.own_noise[alternative] if settled else fit[at.NOISE]
        average, precision = belief.evidence(alternative, noise)
        if not precision:
            continue
        if pool.learns_prior:
            pool.value[row] = (average - fit[at.ORIGIN]) / unit
            pool.prior[row] = belief.prior_variance[alternative] / fit[at.SPREAD] if settled and belief.pooled else 1.0
        else:
            pool.value[row] = (average - belief.given.prior_mean[alternative]) / unit
            pool.prior[row] = belief.given.prior_variance[alternative] / unit**2
        pool.error[row] = 1.0 / (precision * (fit[at.NOISE] if pool.learns_noise else unit**2))
        if pool.learns_noise:
            squares += belief.tally.squares[alternative] / unit**2 * fit[at.NOISE] / noise
        row += 1
    fit[at.ROWS], fit[at.SQUARES] = row, squares
    fit[at.IS_WEIGHTED] = settled and belief.pooled and pool.learns_prior
