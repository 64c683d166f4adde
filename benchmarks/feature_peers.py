"""BayBE, BoTorch and a random forest, each with its defaults."""

import warnings

import numpy as np


def baybe_campaign(designs):
    import pandas as pd
    from baybe import Campaign
    from baybe.searchspace import SearchSpace, SubspaceDiscrete
    from baybe.targets import NumericalTarget

    warnings.simplefilter("ignore")
    return Campaign(
        SearchSpace(discrete=SubspaceDiscrete.from_dataframe(pd.DataFrame(designs))),
        NumericalTarget("y").to_objective(),
    )


def baybe_tell(campaign, frame, values):
    campaign.add_measurements(frame.assign(y=values), numerical_measurements_must_be_within_tolerance=False)


def baybe_path(designs, truth, seed, batches, size):
    """The outcomes of the designs that it measures, in order."""
    from baybe.settings import Settings

    path = []
    with Settings(random_seed=seed):
        campaign = baybe_campaign(designs)
        index = {tuple(design.values()): row for row, design in enumerate(designs)}
        for _ in range(batches):
            frame = campaign.recommend(size)
            values = truth[[index[row] for row in frame[list(designs[0])].itertuples(index=False, name=None)]]
            baybe_tell(campaign, frame, values)
            path += values.tolist()
    return path


def botorch_next(points, measured, values, count):
    """LogEI for one, and qLogNEI for a batch."""
    import torch
    from botorch.acquisition import LogExpectedImprovement, qLogNoisyExpectedImprovement
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf_discrete
    from gpytorch.mlls import ExactMarginalLogLikelihood

    choices, y = torch.tensor(points), torch.tensor(values)[:, None]
    model = SingleTaskGP(choices[measured], y)
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    if count == 1:
        return optimize_acqf_discrete(LogExpectedImprovement(model, y.max()), 1, choices)
    return optimize_acqf_discrete(qLogNoisyExpectedImprovement(model, choices[measured]), count, choices)


def forest_picks(smiles, truth, seed, batches, size):
    """Greedy on a forest of 100 trees over atom-pair bits, after a random first batch, as in MolPAL."""
    from rdkit import Chem
    from rdkit.Chem import rdFingerprintGenerator
    from sklearn.ensemble import RandomForestRegressor

    generator = rdFingerprintGenerator.GetAtomPairGenerator(maxDistance=3, fpSize=2048)
    bits = np.array([generator.GetFingerprintAsNumPy(Chem.MolFromSmiles(text)) for text in smiles])
    picks = np.random.default_rng(seed).permutation(len(truth))[:size]
    for _ in range(batches - 1):
        forecast = RandomForestRegressor(random_state=seed).fit(bits[picks], truth[picks]).predict(bits)
        forecast[picks] = -np.inf
        picks = np.concatenate([picks, np.argsort(-forecast)[:size]])
    return picks
