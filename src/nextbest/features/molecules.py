"""Fingerprints and descriptors from SMILES, worked out once and kept in the user's cache folder."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.features.fingerprints import BITS, MOST_COUNTED, Fingerprints
from nextbest.numerics import kept
from nextbest.numerics.arrays import Floats

_VERSION = 1  # raise it when the recipe changes
_BLOCK = 1000  # molecules are kept in blocks, so that an interrupted or lengthened list starts from what is done
_WORTH_PROCESSES = 4  # blocks
_MOST_KEPT = 6000  # blocks, of about a third of a megabyte
_KINDS = ("morgan", "pairs")

Block = dict[str, Any]


@dataclass(frozen=True)
class Molecules:
    fingerprints: list[Fingerprints]
    descriptors: Floats  # NaN for SMILES that cannot be read


def describe_molecules(smiles: Sequence[str]) -> Molecules:
    parts = [list(smiles[start : start + _BLOCK]) for start in range(0, len(smiles), _BLOCK)]
    names = [f"molecules-{hashlib.sha256(repr((_VERSION, part)).encode()).hexdigest()[:24]}" for part in parts]
    found = {name: kept.load(name) for name in names}
    missing = {name: part for name, part in zip(names, parts, strict=True) if found[name] is None}
    for name, block in zip(missing, _describe_all(list(missing.values())), strict=True):
        kept.save(name, block)
        found[name] = block
    if missing:
        kept.prune("molecules", _MOST_KEPT)

    def joined(field: str) -> Any:
        return np.concatenate([block[field] for name in names if (block := found[name]) is not None])

    prints = [
        Fingerprints(np.append(0, np.cumsum(joined(f"{kind} size"))), joined(f"{kind} bit"), joined(f"{kind} count"))
        for kind in _KINDS
    ]
    return Molecules(prints, joined("descriptors"))


def _describe_all(parts: list[list[str]]) -> Iterable[Block]:
    if not parts:
        return
    try:
        import loky
        import rdkit  # noqa: F401
    except ImportError:
        raise InputError("SMILES columns need RDKit. Install it with: pip install 'nextbest[chem]'") from None
    if len(parts) < _WORTH_PROCESSES:
        yield from map(_describe, parts)
        return
    from rich.console import Console
    from rich.progress import track

    with ExitStack() as stack:
        # Unlike the standard library's pools, this one does not run the user's script again in each worker.
        pool = loky.ProcessPoolExecutor(min(loky.cpu_count(), len(parts)))
        stack.callback(pool.shutdown, kill_workers=True)
        shown = {"console": Console(stderr=True), "transient": True, "disable": not sys.stderr.isatty()}
        yield from track(pool.map(_describe, parts), "Describing molecules", len(parts), **shown)  # type: ignore[arg-type]


def _describe(smiles: list[str]) -> Block:
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

    generators, rd = rdFingerprintGenerator, rdMolDescriptors
    makers = generators.GetMorganGenerator(2, fpSize=BITS), generators.GetAtomPairGenerator(1, 3, fpSize=BITS)
    measures = (
        *(rd.CalcExactMolWt, lambda molecule: rd.CalcCrippenDescriptors(molecule)[0], rd.CalcTPSA),
        *(rd.CalcNumLipinskiHBD, rd.CalcNumLipinskiHBA, rd.CalcNumRotatableBonds, rd.CalcNumRings),
        *(rd.CalcNumAromaticRings, rd.CalcNumHeavyAtoms, rd.CalcFractionCSP3),
    )
    counts = np.zeros((len(makers), len(smiles), BITS), np.uint8)
    descriptors = np.full((len(smiles), len(measures)), np.nan, np.float32)
    with rdBase.BlockLogs():
        for row, text in enumerate(smiles):
            if (molecule := Chem.MolFromSmiles(text)) is not None:
                counts[:, row] = [
                    np.minimum(maker.GetCountFingerprintAsNumPy(molecule), MOST_COUNTED) for maker in makers
                ]
                descriptors[row] = [measure(molecule) for measure in measures]
    block: Block = {"descriptors": descriptors}
    for kind, table in zip(_KINDS, counts, strict=True):
        rows, bits = np.nonzero(table)
        sizes = np.bincount(rows, minlength=len(smiles))
        block |= {f"{kind} size": sizes, f"{kind} bit": bits.astype(np.uint16), f"{kind} count": table[rows, bits]}
    return block
