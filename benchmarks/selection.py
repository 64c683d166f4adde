"""Loss against the number of observations, beside sim-tools' OCBA and other rivals, and whether the odds are honest."""

import numpy as np
import peers
import problems
from harness import main, mean, needs, ratio, row, select

import nextbest
from nextbest.numerics.jit import kernel
from nextbest.study.step import ASK

EACH = [2, 5, 10, 20, 40]
SCALES = [1.0, 0.5, 0.25]  # for lil'UCB; the first is the sub-Gaussian scale of ratings from 1 to 3


def calibration(results, good):
    """The share of good choices among runs that claimed about the same probability."""
    claims, good = np.array([result.probability_good for result in results]), np.array(good)
    cells = []
    for low, high in [(0, 0.5), (0.5, 0.8), (0.8, 0.97), (0.97, 1.1)]:
        within = (low <= claims) & (claims < high)
        cells.append(
            f"{claims[within].mean():.0%}: {good[within].mean():.0%} of {within.sum()}" if within.any() else ""
        )
    return " | ".join(cells)


def synthetic(data, runs):
    row("problem", "k", "", *(f"{each} each" for each in EACH))
    odds = []
    for make in problems.SYNTHETIC:
        results, good, losses = [], [], []
        for k, usual in [(10, 400), (100, 120), (1000, 20)]:
            cases, budgets = [make(k, seed) for seed in runs(usual)], [each * k for each in EACH]
            ours = [[select(case, seed, budget=b, tolerance=0.2) for b in budgets] for seed, case in enumerate(cases)]
            loss = np.array([[case.loss(r.best) for r in run] for case, run in zip(cases, ours, strict=True)])
            theirs = np.array(
                [case.loss(peers.ocba(case.sampler(), k, budgets[1:], max(k // 10, 2))) for case in cases]
            )
            row(make.__name__, k, "auto", *map(mean, loss.T))
            row(make.__name__, k, "OCBA", "", *map(mean, theirs.T))
            row(make.__name__, k, "auto less OCBA", "", *map(mean, (loss[:, 1:] - theirs).T))
            results += [result for run in ours for result in run]
            good += (loss <= 0.2).ravel().tolist()
            losses += loss.ravel().tolist()
        claimed = np.mean([result.expected_loss for result in results])
        odds.append((make.__name__, calibration(results, good), f"{claimed:.3f}: {np.mean(losses):.3f}"))
    print("\nClaimed probability of being within 0.2: how often it was. Last, claimed loss: true loss.\n")
    for cells in odds:
        row(*cells)


def oracle(data, runs):
    """The loss of `auto` over that of the knowledge gradient told the true prior and noise, on normal problems."""
    row("k", *(f"{each} each" for each in EACH), "all")
    told = {"policy": "kg", "prior": nextbest.Prior(0, 1), "noise_sd": 3, "common_random_numbers": False}
    for k, usual in [(10, 500), (100, 150), (1000, 20)]:
        cases = [problems.normal(k, seed) for seed in runs(usual)]
        ours, theirs = (
            np.array(
                [
                    [case.loss(select(case, seed, budget=each * k, **keywords).best) for each in EACH]
                    for seed, case in enumerate(cases)
                ]
            )
            for keywords in ({}, told)
        )
        row(k, *map(ratio, ours.T, theirs.T), ratio(ours.sum(axis=1), theirs.sum(axis=1)))


def votes(data, runs):
    """Loss in stars. Tuned lil'UCB gets, with hindsight, the best of three scales and two final choices."""
    for contest in problems.CONTESTS:
        shares = problems.vote_shares(needs(data), contest)
        k, is_small = len(shares), len(shares) < 100
        ours_each, theirs_each = ([5, 20, 80], [5, 20, 80]) if is_small else ([2, 5], [5, 6, 8, 11, 15, 20, 30])
        cases = [problems.captions(shares, seed) for seed in runs(300 if is_small else 40)]
        results = [
            [select(case, seed, budget=each * k, tolerance=0.05) for each in ours_each]
            for seed, case in enumerate(cases)
        ]
        loss = np.array([[case.loss(r.best) for r in run] for case, run in zip(cases, results, strict=True)])
        row(contest, "auto", *(f"{each}: {mean(column)}" for each, column in zip(ours_each, loss.T, strict=True)))
        row(contest, "odds within 0.05", calibration([r for run in results for r in run], loss.ravel() <= 0.05))
        checkpoints = [each * k for each in theirs_each]
        ucb = [
            np.array([case.loss(peers.lil_ucb(case.sampler(), k, checkpoints, sd)) for case in cases[:100]]).T
            for sd in SCALES
        ]
        forms = np.concatenate(ucb)  # form, checkpoint, run
        tuned = forms[forms.mean(axis=2).argmin(axis=0), np.arange(len(checkpoints))]
        for name, losses in [("lil'UCB", forms[0]), ("lil'UCB, tuned", tuned)]:
            row(contest, name, *(f"{each}: {mean(column)}" for each, column in zip(theirs_each, losses, strict=True)))
        ocba = np.array([case.loss(peers.ocba(_jittered(case), k, checkpoints[:6], max(k // 10, 2))) for case in cases])
        row(contest, "OCBA", *(f"{each}: {mean(column)}" for each, column in zip(theirs_each, ocba.T, strict=False)))


def _jittered(case):
    """Ties defeat sim-tools' OCBA."""
    sample, rng = case.sampler(), np.random.default_rng(0)
    return lambda alternative: sample(alternative) + 0.1 * (rng.random() - 0.5)


@kernel
def _click(step, history, clicks, shown, start, end):
    for entry in range(start, end):
        arm = step.run(history, entry, ASK, entry, float(clicks.shape[1] - entry), 1)
        history.alternative[entry], history.value[entry] = arm, clicks[arm, shown[arm]]
        history.was_pending[entry] = True
        shown[arm] += 1


def _headline_chosen(clicks, policy, seed):
    """What `select` does, with its Python loop compiled: this takes tens of millions of decisions."""
    arms, budget = clicks.shape
    campaign = nextbest.Study(arms, outcome="binary", policy=policy, seed=seed).campaign
    campaign.budget = budget
    search, shown = campaign.search, np.zeros(arms, np.int64)
    search.make_room(budget)
    while search.observed < budget:
        start, search.observed = search.observed, min(search.next_review, budget)
        _click(search.step, search.history, clicks, shown, start, search.observed)
        search.review()
    search.belief.refit(search.history)
    return search.plan.model.posterior(search.belief).mean.argmax()


def clicks(data, runs):
    """Loss in clicks per 100,000 impressions, with each test's observed rates as the truth."""
    row("impressions an arm", "tests", "auto", "equal", "Thompson", "auto / equal", "auto / Thompson")
    tests = problems.click_rates(needs(data))
    for each, usual in [(500, 1760), (2000, 1760), (10_000, 600)]:
        losses = []
        for seed in runs(usual):
            rates = tests[seed % len(tests)]
            shown = np.random.default_rng([seed, each]).random((len(rates), each * len(rates))) < rates[:, None]
            equal = shown[:, :each].sum(axis=1).argmax()
            choices = [_headline_chosen(shown, "auto", seed), equal, _headline_chosen(shown, "thompson", seed)]
            losses.append(1e5 * (rates.max() - rates[choices]))
        ours, equal, thompson = np.transpose(losses)
        row(
            each, len(ours), mean(ours, 1), mean(equal, 1), mean(thompson, 1), ratio(ours, equal), ratio(ours, thompson)
        )


def ward(data, runs):
    """Both get the same resampled replication for a design's r-th run."""
    costs = problems.ward_costs(needs(data))
    truth, budgets, seeds = costs.mean(axis=0), [2628, 3000, 3500, 4500, 6000], runs(60)
    row("observations", "auto", "twice as many", "OCBA")
    theirs = []
    for seed in seeds:
        replications, taken = np.random.default_rng(seed).integers(len(costs), size=2 * budgets[-1]), [0] * len(truth)

        def sample(design, replications=replications, taken=taken):
            taken[design] += 1
            return costs[replications[taken[design]], design] + 1e-6 * np.sin(design + taken[design])

        theirs.append(truth.max() - truth[peers.ocba(sample, len(truth), [2 * budget for budget in budgets], 50)])
    for budget, rival in zip(budgets, np.transpose(theirs), strict=True):
        chosen = [
            nextbest.select(problems.resampling(costs), len(truth), budget=budget, seed=seed).best for seed in seeds
        ]
        row(budget, mean(truth.max() - truth[chosen]), 2 * budget, mean(rival))


if __name__ == "__main__":
    main(__doc__, [synthetic, oracle, votes, clicks, ward])
