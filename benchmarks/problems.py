"""The problems that the benchmarks share. Larger is better. Noise comes from the problem's own generator."""

import csv
from dataclasses import dataclass

import numpy as np

CONTESTS = ["508_round2_roundrobin", "540_random", "520_lilucb", "651_klucb"]


@dataclass
class Problem:
    truth: np.ndarray
    draw: object  # draw(alternative, count) -> that many further observations of it

    def sampler(self):
        """A function from an alternative to its next observation."""
        waiting = [[] for _ in self.truth]
        taken = [2] * len(self.truth)

        def sample(alternative):
            if not waiting[alternative]:
                taken[alternative] *= 2
                waiting[alternative] = self.draw(alternative, taken[alternative]).tolist()[::-1]
            return waiting[alternative].pop()

        return sample

    def loss(self, choice):
        return self.truth.max() - self.truth[np.asarray(choice)]


def _with_noise(truth, seed, noise):
    """Each alternative has its own stream, so every policy meets the same observations."""
    key = int(np.random.default_rng([seed, 1]).integers(2**63))
    bits = np.random.Philox(key=key)
    rng, state = np.random.Generator(bits), bits.state

    def draw(alternative, count):
        state["state"]["counter"][2:] = alternative, count
        bits.state = state
        return noise(rng, alternative, count)

    return Problem(truth, draw)


def normal(k, seed):
    truth = np.random.default_rng(seed).normal(size=k)
    return _with_noise(truth, seed, lambda rng, i, n: truth[i] + 3 * rng.normal(size=n))


def tied(k, seed, lead=1.0, sd=3.0):
    """One alternative ahead of a tied field. `sd` may differ between them."""
    truth, sds = np.zeros(k), np.broadcast_to(sd, k)
    truth[np.random.default_rng(seed).integers(k)] = lead
    return _with_noise(truth, seed, lambda rng, i, n: truth[i] + sds[i] * rng.normal(size=n))


def heavy_tailed(k, seed):
    """Student's t with 3 degrees of freedom, for means of variance 1 and noise of variance 9."""
    truth = np.random.default_rng(seed).standard_t(3, size=k) / 3**0.5
    return _with_noise(truth, seed, lambda rng, i, n: truth[i] + 3**0.5 * rng.standard_t(3, size=n))


def unequal(k, seed, spread=10.0):
    """Noise standard deviations log-uniform over a factor of `spread`, around 3."""
    rng = np.random.default_rng(seed)
    truth, sd = rng.normal(size=k), 3 * spread ** rng.uniform(-0.5, 0.5, size=k)
    return _with_noise(truth, seed, lambda rng, i, n: truth[i] + sd[i] * rng.normal(size=n))


def hundredfold(k, seed):
    return unequal(k, seed, spread=100.0)


def lognormal(k, seed, sign=1.0):
    """Skewed noise, and one alternative ahead of a tied field by a fifth of its standard deviation."""
    truth = np.zeros(k)
    truth[np.random.default_rng(seed).integers(k)] = LOGNORMAL_TOLERANCE * 1.001
    return _with_noise(truth, seed, lambda rng, i, n: truth[i] + sign * (rng.lognormal(size=n) - np.exp(0.5)))


LOGNORMAL_TOLERANCE = np.sqrt((np.e - 1) * np.e) / 5
SYNTHETIC = [normal, tied, heavy_tailed, unequal, hundredfold]


def vote_shares(data, contest):
    votes = np.loadtxt(data / f"caption-contest/contest_{contest}.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))
    return votes / votes.sum(axis=1, keepdims=True)


def captions(shares, seed):
    below = shares.cumsum(axis=1)[:, :2]
    return _with_noise(shares @ [1, 2, 3], seed, lambda rng, i, n: 1.0 + below[i].searchsorted(rng.random(n)))


def click_rates(data):
    """The observed click rates of each headline test."""
    tests = {}
    with (data / "upworthy/headline_tests.csv").open() as file:
        for row in csv.DictReader(file):
            tests.setdefault(row["test_id"], []).append(int(row["clicks"]) / int(row["impressions"]))
    return [np.array(rates) for rates in tests.values()]


def ward_costs(data):
    """Replications by designs, negated: waiting time + 0.25 beds + 0.03 single rooms."""
    waits = np.loadtxt(data / "as-saved/ward_simulation_wait_times.csv", delimiter=",")
    designs = np.loadtxt(data / "as-saved/ward_simulation_designs.csv", delimiter=",", skiprows=1)
    return -(waits + 0.25 * designs[:, 1] + 0.03 * designs[:, 4])


def resampling(costs):
    """A simulator that draws a recorded replication with the generator that `select` hands out."""
    return lambda design, rng: costs[int(rng.random() * len(costs)), design]
