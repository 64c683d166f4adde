"""SMILES columns."""

import numpy as np
import pytest

from nextbest import InputError, Study


def test_molecules_are_compared_by_their_fragments(monkeypatch, tmp_path):
    pytest.importorskip("rdkit")
    from rdkit import Chem, DataStructs
    from rdkit.Chem import rdFingerprintGenerator

    from nextbest.features import molecules
    from nextbest.features.fingerprints import Panel

    monkeypatch.setenv("NEXTBEST_CACHE", str(tmp_path))
    smiles = [f"{'C' * length}{head}" for length in range(1, 9) for head in ("O", "N", "c1ccccc1", "C(=O)O", "Cl")]
    maker = rdFingerprintGenerator.GetMorganGenerator(2, fpSize=2048)
    counts = [maker.GetCountFingerprint(Chem.MolFromSmiles(text)) for text in smiles]
    ours = Panel(molecules.describe_molecules(smiles).fingerprints[0], np.arange(40)).similarity(np.arange(40))
    assert ours == pytest.approx(np.array([DataStructs.BulkTanimotoSimilarity(each, counts) for each in counts]))

    monkeypatch.setattr(molecules, "_describe", None)  # they are kept
    rows = [
        {"smiles": text, "y": None if row >= 35 else 3.0 * ("c1" in text) + row / 50} for row, text in enumerate(smiles)
    ]
    assert Study(rows, smiles="smiles", value="y", noise_sd=0).ask().alternative["smiles"] == "CCCCCCCCc1ccccc1"


def test_unreadable_smiles_are_named_by_row(monkeypatch, tmp_path):
    pytest.importorskip("rdkit")
    monkeypatch.setenv("NEXTBEST_CACHE", str(tmp_path))
    (table := tmp_path / "library.csv").write_text("id,smiles\na,CCO\nb,C1CC\nc,\nd,CCN\n")
    with pytest.raises(InputError, match=r"'C1CC' in row 3 of library.csv. Correct"):
        Study(table, smiles=["smiles"])
