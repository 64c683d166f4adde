import numpy as np
import pytest
from scipy import stats

from nextbest import Prior, Study, select
from nextbest.stopping.economic import boundary


def goes_on(gap, cost):
    return Study(1, prior=Prior(0, 1), noise_sd=10, fallback=gap, observation_cost=cost).result().stop_reason is None


def optimal_reach(cost):
    """The largest gap at which to go on, by backward induction over the number of observations."""
    means = np.linspace(-6, 6, 2401)
    value = stop = np.maximum(means, 0)
    for taken in reversed(range(3000)):
        variance = 1 / (1 + taken / 100)
        weights = stats.norm.pdf(means[1100:1301] * np.sqrt(variance + 100) / variance)
        go_on = np.convolve(np.pad(value, 100, "reflect", reflect_type="odd"), weights / weights.sum(), "valid") - cost
        value = np.maximum(stop, go_on)
    return means[go_on > stop].max()


@pytest.mark.parametrize("cost", [1e-3, 5e-3])
def test_stopping_is_close_to_the_optimal_boundary(cost):
    reach = optimal_reach(cost)
    assert goes_on(0.9 * reach, cost)
    assert not goes_on(1.1 * reach, cost)


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_with_almost_no_noise_one_observation_decides(share):
    worth = stats.norm.pdf(1) - stats.norm.sf(1)
    study = Study(1, prior=Prior(0, 1), noise_sd=1e-6, fallback=1, observation_cost=share * worth)
    assert (study.result().stop_reason is None) == (share < 1)


def test_it_goes_on_where_one_observation_is_worthless():
    assert goes_on(1.0, 1e-4)  # one observation is worth 4e-26


@pytest.mark.parametrize("joint", [1.0, 3.0, 40.0])
def test_the_boundary_is_continuous(joint):
    assert boundary(joint) == pytest.approx(boundary(joint + 1e-9), rel=0.02)


@pytest.mark.parametrize("size", [2, 30])
def test_dearer_observations_end_a_run_sooner(size):
    def observations(cost, seed):
        rng = np.random.default_rng(seed)
        truth = rng.normal(size=size)
        result = select(lambda x, _: truth[x] + 3 * rng.normal(), size, observation_cost=cost, seed=seed)
        assert result.stop_reason == "not worth the cost"
        return result.n_observations

    cheap, dear = (np.mean([observations(cost, seed) for seed in range(10)]) for cost in (1e-4, 0.02))
    assert 5 < dear < cheap / 3
