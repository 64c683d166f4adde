"""Each piece against the textbook formula, with full matrices."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from nextbest.beliefs.bernoulli import Bernoulli
from nextbest.beliefs.poisson import Poisson
from nextbest.features import fit as fitting
from nextbest.features import linear
from nextbest.features.evidence import STATED, Evidence
from nextbest.features.fit import Fit
from nextbest.features.forecast import Forecast
from nextbest.features.insight import left_out
from nextbest.features.kernel import Against, Kernel
from nextbest.features.link import Link
from nextbest.features.pool import Pool
from nextbest.features.process import Process
from nextbest.features.space import Space
from nextbest.goals.cut import new_cut
from nextbest.policies import lookahead

SIZE = 30
EVERYONE = np.arange(SIZE)
COUPLING = np.array([[1.0, -0.9], [-0.9, 2.0]])


def make_space(rng, numbers=2, levels=2):
    space = Space(SIZE)
    for column in range(numbers):
        space.add_numbers(f"x{column}", rng.normal(size=SIZE))
    for column in range(levels):
        space.add_levels(f"c{column}", rng.integers(4, size=SIZE))
    return space


def make_evidence(rng, rows=25, sources=2, tests=0):
    """Some alternatives have rows from both sources, or two from one."""
    learnt = rng.integers(STATED, tests, rows) if tests else np.full(rows, STATED)
    columns = rng.integers(20, size=rows), rng.integers(sources, size=rows), learnt, rng.normal(size=rows)
    return Evidence(*columns, rng.uniform(0.05, 0.5, rows), np.ones(rows), rng.uniform(0.1, 1, rows))


def make_fit(rng, space):
    terms = len(space.columns)
    kernel = Kernel(space, rng.uniform(0.2, 1, terms), rng.uniform(0.1, 0.4, terms), 0.8 * bool(terms), 0.2)
    return Fit(kernel, COUPLING, np.ones(1), np.zeros(2), np.ones(2))


def by_the_book(fit, evidence):
    """The mean and covariance of every source's values, stacked."""
    prior = np.kron(fit.coupling, Against(fit.kernel, EVERYONE)(EVERYONE))
    prior += fit.offset * np.kron(np.eye(len(fit.coupling)), np.ones((SIZE, SIZE)))
    seen = evidence.source * SIZE + evidence.alternative
    gain = prior[:, seen] @ np.linalg.inv(prior[np.ix_(seen, seen)] + np.diag(evidence.errors(fit.noise)))
    return gain @ evidence.value, prior - gain @ prior[seen]


def test_the_kernel_is_its_formula():
    rng = np.random.default_rng(0)
    space = make_space(rng, numbers=1, levels=1)
    kernel = make_fit(rng, space).kernel
    x, level = space.numbers[0].values[0], space.levels[0].codes
    same, curve = level[:, None] == level, space.curves(x[:, None])[:, 0]
    r = np.sqrt(5 * (kernel.relevance[0] * np.subtract.outer(x, x) ** 2 / 2 + kernel.relevance[1] * ~same))
    expected = 0.8 * (1 + r + r**2 / 3) * np.exp(-r) + kernel.main[1] * same + 0.2 * np.eye(SIZE)
    expected += kernel.main[0] * (0.7 * np.outer(x, x) + 0.3 * np.outer(curve, curve))
    assert Against(kernel, EVERYONE)(EVERYONE) == pytest.approx(expected, abs=1e-7)
    assert kernel.variance(EVERYONE) == pytest.approx(expected.diagonal())
    assert np.corrcoef(x, curve)[0, 1] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(("numbers", "levels"), [(2, 2), (3, 0), (0, 2), (0, 0)])
def test_the_gradient_of_the_fit_matches_differences(numbers, levels):
    rng = np.random.default_rng(1)
    tests = fitting.Tests(np.array([0, 0, 1, 2]), np.array([1, 0.1, 0.1, 0.01]))
    surface = fitting._Surface(make_space(rng, numbers, levels), tests, make_evidence(rng, sources=3, tests=4))
    at = 0.7 * rng.normal(size=surface.mixing.shape[1])
    assert surface(at)[1] == pytest.approx(optimize.approx_fprime(at, lambda z: surface(z)[0], 1e-6), abs=1e-3)


@pytest.mark.parametrize(("kind", "numbers", "levels"), [(Process, 2, 2), (linear.Linear, 0, 0), (linear.Linear, 0, 2)])
def test_a_posterior_matches_the_full_matrices(kind, numbers, levels):
    """The linear belief is exact for main effects of levels: Free and Wilson's model."""
    rng = np.random.default_rng(2)
    fit, evidence = make_fit(rng, make_space(rng, numbers, levels)), make_evidence(rng)
    if kind is linear.Linear:
        fit = Fit(Kernel(**vars(fit.kernel) | {"joint": 0.0}), COUPLING, fit.noise, fit.centre, fit.unit)
        for term in fit.kernel.space.levels:  # a level without results is taken as each alternative's own
            assert set(term.codes[evidence.alternative]) == set(term.codes)
    mean, covariance = by_the_book(fit, evidence)
    conditioned = kind(fit, evidence)
    real, proxy = (conditioned.points(EVERYONE, source) for source in (0, 1))
    assert np.append(real.mean, proxy.mean) == pytest.approx(mean, abs=1e-8)
    assert conditioned.means(EVERYONE) == pytest.approx(mean[:SIZE], abs=1e-8)
    assert conditioned.covariance(real, real) == pytest.approx(covariance[:SIZE, :SIZE], abs=1e-8)
    assert conditioned.covariance(real, proxy) == pytest.approx(covariance[:SIZE, SIZE:], abs=1e-8)
    assert conditioned.paired(proxy, real) == pytest.approx(covariance[SIZE:, :SIZE].diagonal(), abs=1e-8)


def test_the_linear_belief_has_the_means_of_the_process_when_it_sees_every_result():
    rng = np.random.default_rng(3)
    fit, evidence = make_fit(rng, make_space(rng)), make_evidence(rng)
    assert linear.Linear(fit, evidence).means(EVERYONE) == pytest.approx(by_the_book(fit, evidence)[0][:SIZE], abs=1e-5)


def test_each_prior_and_each_check_leaves_its_own_results_out():
    rng = np.random.default_rng(4)
    fit, evidence = make_fit(rng, make_space(rng)), make_evidence(rng)
    own = evidence.take(evidence.source == 0)
    mean, variance = Forecast(fit, evidence).priors(own, own.value * 0)
    for alternative in range(SIZE):
        others = evidence.take((evidence.alternative != alternative) | (evidence.source > 0))
        expected_mean, expected = by_the_book(fit, others)
        assert mean[alternative] == pytest.approx(expected_mean[alternative], abs=1e-6)
        assert variance[alternative] == pytest.approx(expected[alternative, alternative], abs=1e-6)
    surprise, _ = Process(fit, evidence).left_out()
    predicted = by_the_book(fit, evidence.take(np.arange(1, len(evidence))))[0]
    assert surprise[0] == pytest.approx(
        evidence.value[0] - predicted[evidence.source[0] * SIZE + evidence.alternative[0]]
    )


def test_pending_trials_narrow_the_pool_as_results_would():
    rng = np.random.default_rng(5)
    fit, evidence, pending = make_fit(rng, make_space(rng)), make_evidence(rng), make_evidence(rng, rows=12)
    pool = Pool(Forecast(fit, evidence), EVERYONE)
    for trial in zip(pending.alternative, pending.source, pending.error, strict=True):
        pool.expect(*trial)
    covariance = by_the_book(fit, Evidence.joined([evidence, pending]))[1]
    assert pool.variance.ravel() == pytest.approx(covariance.diagonal(), abs=1e-7)
    assert pool.with_real[1] == pytest.approx(covariance[:SIZE, SIZE:].diagonal(), abs=1e-7)
    assert pool.covariance(1, EVERYONE[:5], 0) == pytest.approx(covariance[SIZE : SIZE + 5, :SIZE], abs=1e-7)


def gains(mean, covariance, variance, noise):
    found, goal = np.empty(len(covariance)), new_cut(1, -np.inf, np.ones(len(mean), np.bool_))
    trials = np.column_stack([variance, noise, np.zeros(len(found))])
    lookahead.log_correlated_gains(goal, np.array(mean), np.array(covariance), trials, 1.0, np.empty(len(mean)), found)
    return np.exp(found)


def test_the_knowledge_gradient_of_linear_features_and_of_two_sources():
    features = np.array([[1.0, 0], [1, 1], [1, 2]])
    covariance = features @ np.diag([1, 0.5]) @ features.T
    assert gains([0, 0.2, 0.4], covariance, covariance.diagonal(), np.ones(3)) == pytest.approx(
        [0, 0.101159, 0.230439], abs=1e-6
    )
    both = gains([0.0, 0.3], [[1.0, 0], [1.0, 0]], [1, 1.5], [0.1, 0.5])
    assert both / [10, 1] == pytest.approx([0.0249051, 0.157109], abs=1e-6)


@pytest.mark.parametrize(("lead", "move", "cost"), [(-1.5, 0.8, 0.05), (-0.5, 0.3, 0.01), (0.2, 0.9, 0.3)])
def test_a_screen_is_worth_its_best_threshold(lead, move, cost):
    rest = np.sqrt(1 - move**2)

    def improvement(z):
        ahead = (lead + move * z) / rest
        return rest * (ahead * stats.norm.cdf(ahead) + stats.norm.pdf(ahead)) * stats.norm.pdf(z)

    best = max(integrate.quad(improvement, z, 9)[0] / (cost + stats.norm.sf(z)) for z in np.linspace(-1, 3, 21))
    found = np.empty(1)
    lookahead.log_screening_rates(np.array([[lead, 1, np.nan, move, cost, 1]]), 1.0, np.empty(32), found)
    assert np.exp(found[0]) == pytest.approx(best, rel=0.02)


@pytest.mark.parametrize(("own", "relevance", "error"), [(0.2, 1.0, 0.1), (1e-7, 0.01, 0.0)])
def test_rounding_in_a_large_table_stays_far_below_the_doubt(own, relevance, error, monkeypatch):
    """The second case is so smooth that single precision alone would lose its variances."""
    rng, space = np.random.default_rng(0), Space(3000)
    for column in range(2):
        space.add_numbers(f"x{column}", rng.normal(size=3000))
    fit = Fit(Kernel(space, np.full(2, relevance), np.full(2, 0.2), 0.8, own), np.ones((1, 1)), *np.ones((3, 1)))
    measured, zeros = np.arange(80), np.zeros(80, np.int64)
    values = np.sin(space.coordinates(measured).sum(axis=1) / 4)
    evidence = Evidence(measured, zeros, zeros + STATED, values, zeros + error, zeros, zeros)
    exact = Forecast(fit, evidence)
    monkeypatch.setattr("nextbest.features.forecast._ENTRIES_AT_ONCE", 1)
    rough = Forecast(fit, evidence)
    assert exact.everyone is not None
    assert rough.everyone is None
    assert rough.variance == pytest.approx(exact.variance, rel=0.01, abs=0)
    assert (np.abs(rough.mean - exact.mean) < 0.01 * np.sqrt(exact.variance)).all()


def test_only_the_promising_get_their_own_variance_when_all_would_cost_too_much(monkeypatch):
    rng = np.random.default_rng(1)
    space = Space(3000)
    space.add_numbers("x", rng.normal(size=3000))
    fit, evidence = make_fit(rng, space), make_evidence(rng)
    exact = Forecast(fit, evidence)
    monkeypatch.setattr("nextbest.features.forecast._ENTRIES_AT_ONCE", 1)
    monkeypatch.setattr("nextbest.features.forecast._ARITHMETIC", 200 * len(evidence) ** 2)
    rough, own = Forecast(fit, evidence), np.append(np.argsort(-exact.mean)[:150], evidence.alternative)
    assert rough.mean == pytest.approx(exact.mean, abs=1e-4)
    assert rough.variance[own] == pytest.approx(exact.variance[own], rel=1e-3)
    assert len(np.unique(rough.variance)) < 250


@pytest.mark.parametrize("sign", [1.0, -1.0])
@pytest.mark.parametrize(("family", "inverse"), [(Bernoulli(), special.expit), (Poisson(), np.exp)])
def test_a_link_gives_the_moments_that_quadrature_does(family, inverse, sign):
    mean, variance = Link(family, sign).moments(np.array([sign * 0.7]), np.array([0.09]))
    first, second = (stats.norm(0.7, 0.3).expect(lambda x, n=n: inverse(x) ** n, lb=-3, ub=4) for n in (1, 2))
    assert mean == pytest.approx(sign * first, rel=1e-4)
    assert variance == pytest.approx(second - first**2, rel=0.02)


@pytest.mark.parametrize("mean", [0.5, 2.0, 20.0])
def test_straightened_counts_average_to_the_log_of_their_mean(mean):
    counts = np.arange(100.0)
    values, errors = Link(Poisson(), 1.0).straightened(counts, np.ones(100), (counts + 0.7) / 1.01, np.ones(100) / 1.01)
    assert np.average(values, weights=stats.poisson.pmf(counts, mean) / errors) == pytest.approx(np.log(mean), abs=0.06)


def test_left_out_chances_are_checked_against_the_results_themselves():
    rng = np.random.default_rng(2)
    space, zeros, link = make_space(rng), np.zeros(SIZE, np.int64), Link(Bernoulli(), 1.0)
    results = rng.integers(2, size=SIZE).astype(float)
    linked = link.straightened(results, zeros + 1.0, (results + 1) / 3, zeros + 1 / 3)
    evidence = Evidence(EVERYONE, zeros, zeros + STATED, *linked, zeros, zeros)
    check = left_out(Forecast(make_fit(rng, space), evidence, link), results)
    assert check.result.tolist() == results.tolist()
    assert check.sd**2 == pytest.approx(check.predicted * (1 - check.predicted))


@pytest.mark.parametrize(("count", "is_believed"), [(50, False), (5000, True)])
def test_a_far_result_is_put_down_to_chance_only_among_many(count, is_believed):
    rows, zeros, values = np.arange(count), np.zeros(count, np.int64), np.zeros(count)
    values[0] = 4.5 * 2**0.5  # its own part and its error each have a variance of 1
    evidence = Evidence(rows, zeros, zeros + STATED, values, zeros + 1.0, zeros, zeros)
    kernel = Kernel(Space(count), np.zeros(0), np.zeros(0), 0.0, 1.0)
    fit = Fit(kernel, np.ones((1, 1)), np.ones(1), np.zeros(1), np.ones(1))
    variance = Forecast(fit, evidence).priors(evidence, values)[1]
    assert (variance[0] == pytest.approx(variance[1])) == is_believed
