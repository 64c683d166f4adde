"""Loss against the number of observations, beside sim-tools' OCBA and other rivals, and whether the odds are honest."""

from functools import partial

import numpy as np
import peers
import problems
from harness import main, mean, needs, quick, ratio, row, sizes
from problems import compare, losses_of

import nextbest

EACH = [2, 5, 10, 20, 40]
SCALES = [1.0, 0.5, 0.25]  # for lil'UCB; the first is the sub-Gaussian scale of ratings from 1 to 3


def _synthetic_sizes():
    return sizes([(10, 400), (100, 120), (1000, 20)], 2)


def synthetic(data, runs):
    row("problem", "k", "", *(f"{each} each" for each in EACH))
    for name in problems.SYNTHETIC:
        for k, usual in _synthetic_sizes():
            ours = compare("auto", problems.synthetic(name, k), runs(usual), budgets=[each * k for each in EACH])
            theirs = losses_of(partial(peers.ocba, size=k, checkpoints=ours.budgets[1:], stage=max(k // 10, 2)), ours).T
            row(name, k, "auto", *map(mean, ours.losses[0]))
            row(name, k, "OCBA", "", *map(mean, theirs))
            row(name, k, "auto less OCBA", "", *map(mean, ours.losses[0, 1:] - theirs))


def _claims(scenario, each, seeds, tolerance):
    """Only `select` states odds. Each run gives its claimed chance of a good choice, its claimed loss and its loss."""
    worlds = compare("auto", scenario, seeds, budgets=1)
    for seed in seeds:
        truth = worlds.truth(seed)
        for budget in np.multiply(each, scenario.size):
            sample, keywords = worlds.sampler(seed), {"budget": budget, "tolerance": tolerance, "seed": seed}
            result = nextbest.select(lambda x, rng, sample=sample: sample(x), scenario.size, **keywords)
            yield result.probability_good, result.expected_loss, truth.max() - truth[result.best]


def _calibration(name, claims, tolerance):
    claimed, claimed_loss, loss = np.transpose(list(claims))
    cells = []
    for low, high in [(0, 0.5), (0.5, 0.8), (0.8, 0.97), (0.97, 1.1)]:
        within = (low <= claimed) & (claimed < high)
        good = loss[within] <= tolerance
        cells.append(f"{claimed[within].mean():.0%}: {good.mean():.0%} of {len(good)}" if len(good) else "")
    row(name, *cells, f"{claimed_loss.mean():.3f}: {loss.mean():.3f}")


def _contests():
    return sizes(problems.CONTESTS, 2)


def odds(data, runs):
    """The claimed probability of being within 0.2, or 0.05 stars: how often it was."""
    row("problem", "under 50%", "50 to 80%", "80 to 97%", "over 97%", "claimed loss: true loss")
    for name in problems.SYNTHETIC:
        by_size = (_claims(problems.synthetic(name, k), EACH, runs(usual), 0.2) for k, usual in _synthetic_sizes())
        _calibration(name, (claim for claims in by_size for claim in claims), 0.2)
    for contest in _contests():
        captions = problems.captions(needs(data), contest)
        each, usual = ([5, 20, 80], 300) if captions.size < 100 else ([2, 5], 40)
        _calibration(contest, _claims(captions, each, runs(usual), 0.05), 0.05)


@quick(0.3)
def oracle(data, runs):
    """The loss of `auto` over that of the knowledge gradient told the true prior and noise, on normal problems."""
    row("k", *(f"{each} each" for each in EACH), "all")
    for k, usual in sizes([(10, 2000), (100, 500), (1000, 60)], 2):
        keywords = {"alternatives": k, "noise_sd": 3, "budgets": [each * k for each in EACH]}
        ours = compare("auto", nextbest.Prior(0, 1), runs(usual), informed=False, **keywords).losses[0]
        theirs = nextbest.compare("kg", nextbest.Prior(0, 1), replications=ours.shape[1], **keywords).losses[0]
        row(k, *map(ratio, ours, theirs), ratio(ours.sum(axis=0), theirs.sum(axis=0)))


def votes(data, runs):
    """Loss in stars. Tuned lil'UCB gets, with hindsight, the best of three scales and two final choices."""
    for contest in _contests():
        captions = problems.captions(needs(data), contest)
        k, is_small = captions.size, captions.size < 100
        ours_each, theirs_each = ([5, 20, 80], [5, 20, 80]) if is_small else ([2, 5], [5, 6, 8, 11, 15, 20, 30])
        ours = compare("auto", captions, runs(300 if is_small else 40), budgets=[each * k for each in ours_each])
        checkpoints = [each * k for each in theirs_each]
        ucb = (losses_of(partial(peers.lil_ucb, size=k, checkpoints=checkpoints, sd=sd), ours, 100) for sd in SCALES)
        forms = np.concatenate([losses.T for losses in ucb])  # form, checkpoint, run
        tuned = forms[forms.mean(axis=2).argmin(axis=0), np.arange(len(checkpoints))]
        ocba = losses_of(partial(_ocba_on_ties, 0.1, k, checkpoints[:6], max(k // 10, 2)), ours).T
        for name, losses in [
            ("auto", ours.losses[0]),
            ("lil'UCB", forms[0]),
            ("lil'UCB, tuned", tuned),
            ("OCBA", ocba),
        ]:
            columns = zip(ours_each if name == "auto" else theirs_each, losses, strict=False)
            row(contest, name, *(f"{each}: {mean(column)}" for each, column in columns))


def _ocba_on_ties(jitter, size, checkpoints, stage, sample):
    """Ties defeat sim-tools' OCBA."""
    rng = np.random.default_rng(0)
    return peers.ocba(lambda x: sample(x) + jitter * (rng.random() - 0.5), size, checkpoints, stage)


def clicks(data, runs):
    """Loss in clicks per 100,000 impressions, with each test's observed rates as the truth."""
    tests, policies = problems.click_rates(needs(data)), ["auto", "equal", "thompson"]
    row("impressions an arm", "tests", "auto", "equal", "Thompson", "auto / equal", "auto / Thompson")
    for each, usual in sizes([(500, 1760), (2000, 1760), (10_000, 600)], 2):
        losses = []
        for seed in runs(usual):
            rates = tests[seed % len(tests)]
            keywords = {"outcome": "binary", "budgets": each * len(rates), "seed": seed}
            losses.append(1e5 * nextbest.compare(policies, rates, replications=1, **keywords).losses.ravel())
        ours, equal, thompson = np.transpose(losses)
        row(
            each, len(ours), mean(ours, 1), mean(equal, 1), mean(thompson, 1), ratio(ours, equal), ratio(ours, thompson)
        )


def ward(data, runs):
    """Both get the same resampled replication for a design's r-th run."""
    costs = problems.ward_costs(needs(data))
    ours = compare("auto", costs, runs(60), budgets=[2628, 3000, 3500, 4500, 6000])
    theirs = losses_of(partial(_ocba_on_ties, 1e-6, costs.shape[1], [2 * budget for budget in ours.budgets], 50), ours)
    row("observations", "auto", "twice as many", "OCBA")
    for budget, own, rival in zip(ours.budgets, ours.losses[0], theirs.T, strict=True):
        row(budget, mean(own), 2 * budget, mean(rival))


if __name__ == "__main__":
    main(__doc__, [synthetic, odds, oracle, votes, clicks, ward])
