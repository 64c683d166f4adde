"""Learns a kernel, the noise, and how each proxy relates to the real outcome: the mode of their posterior.

Everything is in units of each source's own spread. The unknowns are logarithms (and for a correlation, its inverse
hyperbolic tangent) with a normal prior, which is what keeps a fit to five results sensible.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, optimize

from nextbest.features.evidence import STATED, Evidence
from nextbest.features.kernel import CURVE_SHARE, Kernel, Likeness, matern
from nextbest.features.space import Space
from nextbest.numerics.arrays import Floats, Ints

_ROWS_PER_TERM, FEWEST_ROWS, _MOST_ROWS = 100, 250, 400  # of evidence that a fit looks at
_MOST_STEPS = 40

# Each prior is a median, and the standard deviations of what its kind has in common and of what each has alone.
_RELEVANCE = (2.5, 0.6, 1.1)  # the median is shared out among the terms
_MAIN = (0.3, 0.7, 0.7)
_MAIN_FOLLOWS = 0.7  # a term that matters in one way tends to in the other
_JOINT, _OWN, _NOISE = (0.7, 0.7), (0.05, 1.0), (0.1, 1.0)
_UNEXPLAINED = 1.2  # in common between the last two: until results are repeated, what is left over may be either
_OVERALL = 1.0
_CORRELATION, _PROXY_SCALE, _OTHER_NOISE = (0.5, 0.7), 0.5, 1.0
_OFFSET = 1.0  # the variance of a source's overall mean


@dataclass(frozen=True)
class Tests:
    """Each test's source, and its cost relative to the main test's."""

    source: Ints
    cost: Floats

    @property
    def sources(self) -> int:
        return int(self.source.max()) + 1


@dataclass(frozen=True)
class Fit:
    kernel: Kernel
    coupling: Floats  # the covariance between sources, by which the kernel is multiplied
    noise: Floats  # per test, where it is learnt
    centre: Floats  # per source
    unit: Floats
    offset: float = _OFFSET
    height: float = 0.0  # of the log posterior at this, its peak

    def scaled(self, evidence: Evidence) -> Evidence:
        return evidence.in_units(self.centre, self.unit)


def fit(space: Space, tests: Tests, evidence: Evidence) -> Fit:
    centre, unit = _units(evidence, tests.sources)
    surface = _Surface(space, tests, evidence.in_units(centre, unit))
    whitened = np.zeros(surface.mixing.shape[1])
    height = 0.0
    if evidence.repeats.sum() + len(evidence) > 1:
        bounds = [(-6.0, 6.0)] * len(whitened)
        found = optimize.minimize(
            surface, whitened, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": _MOST_STEPS, "ftol": 1e-4}
        )
        whitened, height = found.x, -float(found.fun)
    return Fit(*surface.parts(surface.median + surface.mixing @ whitened), centre, unit, height=height)


def _units(evidence: Evidence, sources: int) -> tuple[Floats, Floats]:
    centre, unit = np.zeros(sources), np.ones(sources)
    for source in np.unique(evidence.source):
        rows = evidence.take(evidence.source == source)
        centre[source] = rows.value.mean()
        stated = rows.error[rows.learnt == STATED]
        within = rows.squares.sum() / (rows.repeats + 1).sum() / (1 + rows.repeats.mean())
        spread = rows.value.var() * (np.ptp(rows.value) > 0) + (within + (stated.mean() if len(stated) else 0)) / len(
            rows
        )
        unit[source] = np.sqrt(spread) or abs(centre[source]) or 1.0
    return centre, unit


class _Surface:
    """The negated log posterior and its gradient, in coordinates that are standard normal beforehand."""

    def __init__(self, space: Space, tests: Tests, evidence: Evidence) -> None:
        self._space, self._tests, self._terms = space, tests, len(space.columns)
        learnt = evidence.take(evidence.learnt != STATED)
        self._repeats, self._squares = (
            np.bincount(learnt.learnt, part, len(tests.source)) for part in (learnt.repeats, learnt.squares)
        )
        self._rows = rows = evidence.sample(min(max(_ROWS_PER_TERM * self._terms, FEWEST_ROWS), _MOST_ROWS))
        self._coordinates = space.coordinates(rows.alternative)
        self._curves = space.curves(self._coordinates)
        self._alike = np.array(Likeness(space, rows.alternative)(rows.alternative), float).reshape(
            len(space.columns) - len(space.numbers), len(rows) ** 2
        )
        self._same = rows.alternative[:, None] == rows.alternative
        self._of_source = np.eye(tests.sources)[rows.source]
        self._offsets = _OFFSET * self._of_source @ self._of_source.T
        self.median, self.mixing = self._prior()

    def _prior(self) -> tuple[Floats, Floats]:
        """They are `median + mixing @ z`: relevances, main effects, joint, own, noises, scales, correlations."""
        terms, tests, proxies = self._terms, self._tests, self._tests.sources - 1
        is_real = tests.source == 0
        sizes = [terms, terms, 1, 1, len(is_real), proxies, proxies]
        relevance, main, joint, own, noise, scale, correlation = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
        median, alone, common = np.zeros(sum(sizes)), np.zeros(sum(sizes)), np.zeros((sum(sizes), 4))
        for kind, (part, (middle, together, apart)) in enumerate(((relevance, _RELEVANCE), (main, _MAIN))):
            median[part], common[part, kind], alone[part] = np.log(middle / max(terms, 1)), together, apart
        for part, (middle, apart) in ((joint, _JOINT), (own, _OWN if terms else _JOINT), (noise, _NOISE)):
            median[part], alone[part] = np.log(middle), apart
        common[[*main, *joint, *own], 2] = _OVERALL
        common[[*own, *noise[is_real]], 3] = _UNEXPLAINED
        median[correlation], alone[correlation] = _CORRELATION
        alone[scale] = _PROXY_SCALE
        shorter = noise[is_real][1:]  # a tenth of the cost is taken to mean ten times the variance, until seen
        median[shorter] -= np.log(tests.cost[is_real][1:])
        alone[shorter] = _OTHER_NOISE
        mixing = np.hstack([np.diag(alone), common])
        mixing[shorter, noise[0]] = alone[noise[0]]
        mixing[main, relevance] = _MAIN_FOLLOWS * alone[relevance]
        return median, mixing

    def parts(self, unknowns: Floats) -> tuple[Kernel, Floats, Floats]:
        terms, proxies, sizes = self._terms, self._tests.sources - 1, np.exp(unknowns)
        joint, own = sizes[2 * terms : 2 * terms + 2]
        kernel = Kernel(self._space, sizes[:terms], sizes[terms : 2 * terms], joint * bool(terms), own)
        scale, correlation = self._proxies(unknowns)
        coupling = np.outer(scale, scale) * (np.outer(correlation, correlation) + np.diag(1 - correlation**2))
        return kernel, coupling, sizes[2 * terms + 2 : len(sizes) - 2 * proxies]

    def _proxies(self, unknowns: Floats) -> tuple[Floats, Floats]:
        scale, correlation = unknowns[len(unknowns) - 2 * (self._tests.sources - 1) :].reshape(2, -1)
        return np.append(1.0, np.exp(scale)), np.append(1.0, np.tanh(correlation))

    def __call__(self, whitened: Floats) -> tuple[float, Floats]:
        value, gradient = self._misfit(self.median + self.mixing @ whitened)
        return value + float(whitened @ whitened) / 2, gradient @ self.mixing + whitened

    def _misfit(self, unknowns: Floats) -> tuple[float, Floats]:
        space, rows, points, numeric = self._space, self._rows, self._coordinates, len(self._space.numbers)
        kernel, coupling, noise = self.parts(unknowns)
        shape = self._same.shape
        stretched = points * np.sqrt(kernel.relevance[space.term_of_axis] * space.share_of_axis)
        half = (stretched**2).sum(axis=1) / 2 + kernel.relevance[numeric:].sum() / 2
        alike, main = (np.array([kernel.relevance, kernel.main])[:, numeric:] @ self._alike).reshape(2, *shape)
        joint, root, fading = matern(half[:, None] + half - stretched @ stretched.T - alike)
        effects = kernel.main_effects(points)
        prior = kernel.joint * joint + effects @ effects.T + main + kernel.own * self._same
        coupled = self._of_source @ coupling @ self._of_source.T if len(coupling) > 1 else 1.0
        errors = rows.errors(noise)
        value, pull = _normal_misfit(prior * coupled + self._offsets, errors, rows.value)

        on_prior = pull * coupled
        on_distance = on_prior * (1 + root) * fading * (-5 / 6 * kernel.joint)
        along = on_distance.sum(axis=0) @ points**2 - ((on_distance @ points) * points).sum(axis=0)
        lines, curves = (((on_prior @ basis) * basis).sum(axis=0) for basis in (points, self._curves))
        by_term = [
            np.bincount(space.term_of_axis, part * space.share_of_axis, numeric)
            for part in (along, (1 - CURVE_SHARE) * lines + CURVE_SHARE * curves)
        ]
        learnt = rows.learnt != STATED
        on_noise = np.bincount(rows.learnt[learnt], (pull.diagonal() * rows.error)[learnt], len(noise)) * noise
        on_coupling = self._of_source.T @ (pull * prior) @ self._of_source
        scale, correlation = self._proxies(unknowns)
        between = (on_coupling - np.diag(on_coupling.diagonal())) @ (scale * correlation)
        gradient: list[Any] = [
            kernel.relevance * np.append(by_term[0], on_distance.sum() - self._alike @ on_distance.ravel()),
            kernel.main * np.append(by_term[1], self._alike @ on_prior.ravel()),
            [kernel.joint * np.vdot(on_prior, joint), kernel.own * on_prior[self._same].sum()],
            on_noise + (self._repeats - self._squares / noise) / 2,
            2 * (on_coupling * coupling).sum(axis=1)[1:],
            (2 * between * scale * (1 - correlation**2))[1:],
        ]
        return value + (self._repeats @ np.log(noise) + (self._squares / noise).sum()) / 2, np.concatenate(gradient)


def factorised(covariance: Floats, errors: Floats) -> Floats:
    """The lower Cholesky factor of the covariance of results. Uses up `covariance`."""
    covariance[np.diag_indices(len(errors))] += errors
    return np.asarray(linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False))


def _normal_misfit(covariance: Floats, errors: Floats, values: Floats) -> tuple[float, Floats]:
    """The negated log density of `values`, and its derivative by each entry of their covariance."""
    factor = factorised(covariance, errors)
    log_determinant = np.log(factor.diagonal()).sum()
    inverse = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    precision = inverse.T @ inverse
    weights = precision @ values
    return float(values @ weights / 2 + log_determinant), (precision - np.outer(weights, weights)) / 2
