"""The results of the tests other than the main one."""

from array import array

import numpy as np

from nextbest.beliefs.menu import Menu
from nextbest.features.evidence import STATED, Evidence
from nextbest.numerics.arrays import Floats, Ints


class OtherResults:
    def __init__(self, menu: Menu | None, sources: Ints) -> None:
        self._noise, self._sources = np.zeros((1, 1)) if menu is None else menu.noise, sources
        self._sign = np.ones(1) if menu is None else menu.sign
        self._entries = array("d")

    def __len__(self) -> int:
        return len(self._entries) // 4

    def add(self, *columns: Ints | Floats | float) -> None:
        """Alternatives, tests, values, and the variances that came with them or 0."""
        self._entries.frombytes(np.column_stack(columns).astype(float).tobytes())

    def evidence(self) -> Evidence:
        alternative, test, value, stated = np.array(self._entries).reshape(-1, 4).T
        alternative, test = alternative.astype(np.int64), test.astype(np.int64)
        value = value * self._sign[test]
        noise = np.where(stated > 0, stated, self._noise[test, alternative])
        is_learnt = np.isnan(noise)
        keys = ((alternative * len(self._sources) + test) * 2 + is_learnt) * 2 + (noise == 0)
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        weights = 1 / np.where(noise > 0, noise, 1.0)
        precision = np.bincount(rows, weights)
        average = np.bincount(rows, weights * value) / precision
        return Evidence(
            alternative=alternative[firsts],
            source=self._sources[test[firsts]],
            learnt=np.where(is_learnt, test, STATED)[firsts],
            value=average,
            error=(noise[firsts] != 0) / precision,
            repeats=np.bincount(rows).astype(float) - 1,
            squares=np.bincount(rows, (value - average[rows]) ** 2 * is_learnt).astype(float),
        )
