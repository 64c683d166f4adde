import numpy as np
import pytest

from nextbest.prior import Prior
from nextbest.tuning import Tuner


@pytest.fixture(scope="package", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEXTBEST_CACHE", str(tmp_path_factory.mktemp("tables")))
        yield


@pytest.fixture
def canonical():
    """Make a tuner for the output 2·peak·x − x² with noise sd 2, where the peak is N(mean, 1/precision)."""

    def make(periods, mean, precision, **options):
        slope = Prior(2 * mean, 2 / precision**0.5)
        return Tuner(periods, curvature=1, intercept=0, noise_sd=2, slope=slope, **options)

    return make


@pytest.fixture
def run():
    """Drive a tuner on a response with normal noise, and return its inputs."""

    def drive(tuner, response, periods, noise_sd=1.0, seed=0):
        inputs = []
        for noise in np.random.default_rng(seed).normal(size=periods):
            inputs.append(tuner.ask())
            tuner.tell(inputs[-1], response(inputs[-1]) + noise_sd * noise)
        return np.array(inputs)

    return drive
