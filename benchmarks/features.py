"""Features and several tests: the measurements needed."""

from collections import Counter

import feature_peers as peers
import feature_problems
import numpy as np
import problems
from feature_problems import LABS, lab, read_rows, smooth
from harness import main, mean, needs, quick, ratio, row, sizes

import nextbest
from nextbest import Study, Test, Top
from nextbest.policies import adviser


def picks(designs, truth, seed, batches, size, **keywords):
    """The rows that a study of exact outcomes measures, in order."""
    study, rows = Study(designs, noise_sd=0, seed=seed, **keywords), []
    for _ in range(batches):
        for trial in study.ask(size):
            rows.append(int(trial.alternative_id) - 1)
            study.tell(trial, truth[rows[-1]])
    return rows


def docking(data, runs):
    """Scores tie, so a score counts as found as often as it is among both the best hundred and the best found."""
    rows = read_rows(needs(data) / "molecules/enamine10k_docking.csv")
    smiles, truth = [each["smiles"] for each in rows], -np.array([each["score"] for each in rows])
    best, size = Counter(np.sort(truth)[-100:]), len(truth) // 100
    library = [{"smiles": text} for text in smiles]
    row("tool", "runs", *(f"after {share}%" for share in (2, 4, 6)))
    for name, run in {
        "nextbest": lambda seed: picks(library, truth, seed, 6, size, smiles=["smiles"], goal=Top(100)),
        "random forest": lambda seed: peers.forest_picks(smiles, truth, seed, 6, size),
    }.items():
        paths = [truth[run(seed)] for seed in runs(10)]
        found = [[(best & Counter(np.sort(path[: n * size])[-100:])).total() for path in paths] for n in (2, 4, 6)]
        row(name, len(paths), *(mean(counts, 1) for counts in found))


@quick(0.02)
def labs(data, runs):
    """The best outcome so far, in batches of 5. BayBE takes up to a minute a run, so it has fewer."""
    row("data", "tool", "runs", *(marks := [10, 20, 25, 30, 50]))
    for name in sizes(list(LABS)[::-1], 2):
        designs, truth = lab(needs(data), name)
        paths = {"nextbest": [truth[picks(designs, truth, seed, 10, 5)] for seed in runs(100)]}
        if name == "buchwald":
            smiles = list(designs[0])
            paths["nextbest, as SMILES"] = [truth[picks(designs, truth, s, 10, 5, smiles=smiles)] for s in runs(100)]
        if name == "arylation":
            paths["people"] = feature_problems.players(data, marks[-1])
        paths["BayBE"] = [peers.baybe_path(designs, truth, seed, 10, 5) for seed in runs(20)]
        paths["random"] = [np.random.default_rng(seed).permutation(truth)[:50] for seed in range(1000)]
        for tool, outcomes in paths.items():
            best = np.maximum.accumulate(outcomes, axis=1)
            row(name, tool, len(best), *(mean(best[:, mark - 1], 3 if truth.max() < 2 else 1) for mark in marks))


def ward(data, runs):
    """`selection.py --only ward` has OCBA's loss on the same problem."""
    costs, designs = problems.ward_costs(needs(data)), read_rows(data / "as-saved/ward_simulation_designs.csv")
    truth, marks, losses = costs.mean(axis=0), sizes([300, 600, 1200, 1800], 2), []
    for seed in runs(36):
        study = Study(designs, id="System", seed=seed)
        for count in range(1, marks[-1] + 1):
            trial = study.ask()
            design = int(trial.alternative_id) - 1
            study.tell(trial, costs[np.random.default_rng(trial.seed).integers(len(costs)), design])
            if count in marks:
                result = study.result()
                losses.append([truth.max() - truth[int(result.best_id) - 1], result.expected_loss])
    row("observations", "loss", "claimed")
    for mark, (loss, claimed) in zip(marks, np.reshape(losses, (-1, len(marks), 2)).transpose(1, 2, 0), strict=True):
        row(mark, mean(loss), mean(claimed))


def assays_alone(truth, count):
    """The exact expected loss of the best of `count` exact results taken at random, as they are without features."""
    ranked, size = np.sort(truth), len(truth)
    none_above = np.array(
        [np.prod(np.maximum(rank - np.arange(count), 0) / (size - np.arange(count))) for rank in range(size + 1)]
    )
    return truth.max() - np.diff(none_above) @ ranked


def with_tests(values, tests, budget, seed):
    """The loss, and the share of the cost that went on proxies. `values` has each test's results by name."""
    spent, costs = Counter(), {test.name: test.cost for test in tests}

    def measure(alternative, rng, test):
        spent[test] += costs[test]
        return values[test][alternative]

    truth = values["assay"]
    best = nextbest.select(measure, len(truth), tests=tests, budget=budget, seed=seed).best
    return truth.max() - truth[best], 1 - spent["assay"] / spent.total()


def binding(data, runs):
    rows = read_rows(needs(data) / "molecules/binding_three_fidelities.csv")
    columns = {"assay": ("expt_dg", 100), "FEP": ("fep_dg", 10), "MM-GBSA": ("mmgbsa", 1), "docking": ("docking", 0.1)}
    tests = [Test(name, cost, noise_sd=0, proxy=name != "assay") for name, (_, cost) in columns.items()]
    row("target", "ligands", "budget, in assays", "loss, kcal/mol", "assay only")
    for target in sizes(sorted({each["target"] for each in rows}), 2):
        own = [each for each in rows if each["target"] == target]
        values = {name: -np.array([each[column] for each in own]) for name, (column, _) in columns.items()}
        for assays in (5, 10):
            losses = [with_tests(values, tests, 100 * assays, seed)[0] for seed in runs(20)]
            row(target, len(own), assays, mean(losses, 2), f"{assays_alone(values['assay'], assays):.2f}")


def proxies(data, runs):
    """200 alternatives without features, and a proxy on another scale at a twentieth of the assay's cost."""
    tests, size, assays = [Test("assay", 20, noise_sd=0), Test("proxy", 1, noise_sd=0, proxy=True)], 200, 20
    row("correlation", "loss with the cost of 20 assays", "assays that lose as little", "spent on the proxy")
    for correlation in sizes([0.0, 0.8, 0.3, 0.5, 0.9, -0.8], 2):
        outcomes, alone = [], []
        for seed in runs(40):
            truth, rest = np.random.default_rng([seed, 2]).normal(size=(2, size))
            values = {"assay": truth, "proxy": 3 + 5 * (correlation * truth + (1 - correlation**2) ** 0.5 * rest)}
            outcomes.append(with_tests(values, tests, 20 * assays, seed))
            alone.append([assays_alone(truth, count) for count in range(1, size, 3)])
        loss, share = np.transpose(outcomes)
        matched = np.interp(-loss.mean(), -np.mean(alone, axis=0), range(1, size, 3))
        row(correlation, mean(loss, 2), f"{matched:.0f}", f"{100 * share.mean():.1f}%")


def run_lengths(data, runs):
    """Values have sd 1, and a long run costs 10. The noise is learnt. Smooth designs have one feature."""
    row(
        "designs", "budget", "short: cost, sd", "long: sd", "loss with both", "spent on long", "long only", "short only"
    )
    cases = [(18, True, 200, 1, 3.0, 0.1), (30, False, 400, 5, 1.0, 0.32)]
    cases += [(100, False, 300, 2, 1.0, 0.45), (30, False, 300, 2, 1.0, 1.0)]
    for size, is_smooth, budget, cost, *sds in sizes(cases, 1):
        short, long = Test("short", cost), Test("long", 10)
        both, *alone = (
            np.array([_lengths_run(size, is_smooth, budget, tests, sds, seed) for seed in runs(60)])
            for tests in ([short, long], [long], [short])
        )
        cells = mean(both[:, 0]), f"{both[:, 1].mean():.0%}", *(mean(each[:, 0]) for each in alone)
        row(f"{size}, smooth" if is_smooth else size, budget, f"{cost}, {sds[0]}", sds[1], *cells)


def _lengths_run(size, is_smooth, budget, tests, sds, seed):
    """The loss, and the share of the budget that went on long runs."""
    own, counts = np.random.default_rng([seed, 2]), Counter()
    places = np.linspace(0, 1, size)
    truth = np.sin(places[:, None] * own.normal(0, 5, 4) + own.uniform(0, 6, 4)).sum(axis=1) / 2**0.5
    truth = truth if is_smooth else own.normal(size=size)

    def measure(design, rng, test):
        counts[test] += 1
        return truth[design["id"]] + own.normal(0, sds[test == "long"])

    designs = [{"id": at, "x": place * is_smooth} for at, place in enumerate(places.tolist())]
    best = nextbest.select(measure, designs, tests=tests, budget=budget, seed=seed).best
    return truth.max() - truth[best["id"]], 10 * counts["long"] / budget


def noisy(data, runs):
    """100 alternatives whose values have sd 1, with noise of sd 1 and 3 features that are smooth or useless."""
    row("features", "observations", "loss", "over that without features", "claimed loss", "good: claimed", "true")
    for is_useful in (True, False):
        for budget in sizes([50, 300], 1):
            figures = [_noisy_run(is_useful, budget, seed) for seed in runs(60)]
            loss, other, claimed, chance, good = np.transpose(figures)
            odds = f"{claimed.mean():.2f}", f"{chance.mean():.0%}", f"{good.mean():.0%}"
            row("smooth" if is_useful else "useless", budget, mean(loss, 2), ratio(loss, other), *odds)


def _noisy_run(is_useful, budget, seed):
    """`compare` gives the loss without features. It reports no posterior figures, so `select` meets its noise too."""
    points, truth = smooth(100, seed, 3)
    truth = truth / truth.std() if is_useful else np.random.default_rng([seed, 2]).normal(size=100)
    designs = [{"id": row, **dict(zip("abc", point, strict=True))} for row, point in enumerate(points.tolist())]
    learnt = {"noise_sd": 1, "informed": False, "common_random_numbers": True}  # as `select` has it by default
    without = nextbest.compare("auto", truth, budgets=budget, replications=1, seed=seed, **learnt)
    sample = without.sampler(0)
    ours = nextbest.select(lambda design, rng: sample(design["id"]), designs, budget=budget, tolerance=0.2, seed=seed)
    loss = truth.max() - truth[ours.best["id"]]
    return loss, without.score("auto").loss, ours.expected_loss, ours.probability_good, loss <= 0.2


def pruning(data, runs):
    """The exact knowledge gradient of the pruned choice, over that of the best: 1,000 candidates and 50 results."""
    shares = []
    for seed in runs(40):
        points, truth = smooth(1000, seed, 4)
        study = Study([dict(zip("abcd", point, strict=True)) for point in points.tolist()], policy="kg", seed=seed)
        rng = np.random.default_rng(seed)
        for _ in range(10):
            for trial in study.ask(5):
                study.tell(trial, truth[int(trial.alternative_id) - 1] + 0.5 * rng.normal())
        chosen = int(study.ask(2, preview=True)[0].alternative_id) - 1
        usual, adviser.CONTENDERS = adviser.CONTENDERS, len(truth)
        exact = study.scores()
        adviser.CONTENDERS = usual
        shares.append(exact[chosen] / exact.max())
    row("runs", "the same choice", "mean share", "least")
    row(len(shares), f"{np.mean(np.array(shares) > 0.9999):.0%}", f"{np.mean(shares):.3f}", f"{min(shares):.2f}")


if __name__ == "__main__":
    main(__doc__, [docking, labs, ward, binding, proxies, run_lengths, noisy, pruning])
