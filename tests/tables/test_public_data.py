"""Files as their authors saved them."""

import pytest

from nextbest.tables import read_candidates, read_wide

REACTION = ["Solvent", "Ligand", "ResT /min", "Temp /°C", "Mol%"]
CELL = ["Substrate number", "Current", "F/mol", "Electrode", "Salt", "Solvent", "PivOH eq.", "Base", "Base eq."]


@pytest.mark.parametrize(
    ("name", "keywords", "alternatives", "results", "features"),
    [
        ("as-saved/electrosynthesis_rounds.csv", {"value": "yield"}, 69, 30, CELL),
        ("as-saved/ch_activation_case_studies.xlsx", {"value": "yield /%"}, 23, 23, REACTION),
        ("as-saved/ch_activation_case_studies.xlsx", {"value": "Yield /%", "sheet": "Case study 3"}, 5, 5, REACTION),
        ("as-saved/ch_activation_lab_sheet.csv", {"value": "Yield /%"}, 23, 23, REACTION),
        ("as-saved/ch_activation_lab_sheet.csv", {"value": "Yield /%", "id": "Data file"}, 23, 23, REACTION),
        (
            "as-saved/suzuki_flow_case_1.csv",
            {"value": "yld"},
            81,
            96,
            ["catalyst", "t_res", "temperature", "catalyst_loading"],
        ),
        ("materials/crossed_barrel.csv", {"value": "toughness"}, 600, 1800, ["n", "theta", "r", "t"]),
        ("free-wilson/chembl2321810.csv", {"value": "activity"}, 628, 628, ["R1", "R2", "R3"]),
    ],
)
def test_long_form(shared_data, name, keywords, alternatives, results, features):
    candidates = read_candidates(shared_data / name, **keywords)
    assert (len(candidates.ids), len(candidates.results), candidates.features) == (alternatives, results, features)


def test_wide_form(shared_data):
    folder = shared_data / "as-saved"
    ward = read_wide(folder / "ward_simulation_wait_times.csv", designs=folder / "ward_simulation_designs.csv")
    assert ward.ids == [str(number) for number in range(1, 1052)]
    assert (len(ward.results), ward.replications[-1]) == (50 * 1051, 49)
    assert ward.features == ["Total beds", "Size of Bays", "Number of Bays", "Number of Singles"]
