"""Chooses the model of a problem, from what the user gave."""

from typing import cast

import numpy as np

from nextbest.beliefs.base import Model
from nextbest.beliefs.conjugate_model import ConjugateModel, Outcome
from nextbest.beliefs.correlated import MOST_CORRELATED, CorrelatedModel
from nextbest.beliefs.menu import Menu
from nextbest.beliefs.normal_model import NormalModel
from nextbest.errors import InputError
from nextbest.features.model import FeatureModel
from nextbest.features.sites import ConjugateSites, NormalSites
from nextbest.numerics.arrays import Floats
from nextbest.prior import Prior
from nextbest.study import checks
from nextbest.study.alternatives import Listed
from nextbest.study.encoding import space_of
from nextbest.study.problem import OUTCOMES, Problem


def make_model(problem: Problem, alternatives: Listed, menu: Menu | None) -> Model:
    """A prior that the user gave is used as given, so features then have no say."""
    alone = _without_features(problem, alternatives, menu)
    if problem.prior is not None:
        return alone
    space = space_of(alternatives, problem.smiles)
    if not space.columns and menu is None:
        return alone
    sites = ConjugateSites(alone) if isinstance(alone, ConjugateModel) else NormalSites(cast(NormalModel, alone))
    return FeatureModel(sites, space, menu)


def _without_features(problem: Problem, alternatives: Listed, menu: Menu | None) -> Model:
    size, prior = len(alternatives), problem.prior
    if (outcome := OUTCOMES[problem.outcome]) is not None:
        parameters = _conjugate_prior(prior, outcome, alternatives) if prior else ()
        return ConjugateModel(size, outcome, problem.sign, *parameters)
    noise = None
    if menu is not None:
        noise = None if np.isnan(menu.noise[0]).any() else np.ascontiguousarray(menu.noise[0])
    elif problem.noise_sd is not None:
        noise = checks.per_alternative("noise_sd", problem.noise_sd, alternatives, least=0) ** 2
    if prior is None:
        return NormalModel(size, noise=noise)
    mean = problem.sign * checks.per_alternative("The prior's mean", prior.mean, alternatives)
    if prior.covariance is None:
        sd = checks.per_alternative("The prior's sd", prior.sd, alternatives, least=0)
        return NormalModel(size, mean, sd**2, noise)
    covariance = _covariance(prior, size)
    if noise is not None:  # a sliver of its own lets an exact result stand where the others would have fixed it
        covariance += np.diag(1e-8 * covariance.diagonal() * (noise == 0))
    return CorrelatedModel(NormalModel(size, mean, covariance.diagonal().copy(), noise), covariance)


def _conjugate_prior(prior: Prior, outcome: Outcome, alternatives: Listed) -> tuple[Floats, Floats]:
    mean = checks.per_alternative("The prior's mean", prior.mean, alternatives)
    sd = checks.per_alternative("The prior's sd", prior.sd, alternatives, least=0)
    with np.errstate(all="ignore"):
        strength, total = outcome.parameters(mean, sd**2)
    possible = (mean > 0) & (strength > 0) & np.isfinite(strength)
    if not possible.all():
        first = int(possible.argmin())
        limit = ", the mean below 1, and the sd below √(mean·(1 − mean))" if outcome.family.quadratic < 0 else ""
        raise InputError(
            f"The prior of {alternatives.id(first)!r} has mean {mean[first]:g} and sd {sd[first]:g}, which this "
            f"kind of outcome cannot have. Both must be above 0{limit}."
        )
    return strength, total


def _covariance(prior: Prior, size: int) -> Floats:
    if size > MOST_CORRELATED:
        raise InputError(f"A prior covariance is for at most {MOST_CORRELATED:,} alternatives, not {size:,}.")
    covariance = checks.as_array("The prior's covariance", prior.covariance)
    if covariance.shape != (size, size):
        raise InputError(f"The prior's covariance has the shape {covariance.shape}. It must be {size} by {size}.")
    rounding = 1e-8 * np.abs(covariance).max()
    if np.abs(covariance - covariance.T).max() > rounding:
        raise InputError("The prior's covariance is not symmetric.")
    if (lowest := np.linalg.eigvalsh(covariance)[0]) < -rounding * size:
        raise InputError(f"The prior's covariance has the negative eigenvalue {lowest:.3g}, so it is not a covariance.")
    return np.asarray((covariance + covariance.T) / 2)
