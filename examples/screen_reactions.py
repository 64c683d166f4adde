"""Find the best of 576 reaction conditions in six plates of five. The yields are invented."""

import numpy as np

from nextbest import Grid, Study

LIGANDS = {"PPh3": 0.3, "PCy3": 0.55, "XPhos": 0.95, "SPhos": 0.8, "dppf": 0.2, "Xantphos": 0.45}
BASES = {"K2CO3": 0.7, "Cs2CO3": 1.0, "KOAc": 0.5, "NEt3": 0.25}
SOLVENTS = {"toluene": 0.8, "dioxane": 1.0, "DMF": 0.6, "water": 0.3}


def run_reaction(conditions):
    warmth = np.exp(-(((conditions["temperature"] - 90) / 45) ** 2))
    return 100 * LIGANDS[conditions["ligand"]] * BASES[conditions["base"]] * SOLVENTS[conditions["solvent"]] * warmth


grid = Grid(ligand=list(LIGANDS), base=list(BASES), solvent=list(SOLVENTS), temperature=[30, 50, 70, 90, 110, 130])
study = Study(grid, noise_sd=0, seed=1)  # add path="lab.db" to keep it
for _ in range(6):
    for trial in study.ask(5):
        study.tell(trial, run_reaction(trial.alternative))
result = study.result()
print(result.best)
print(study.status())
