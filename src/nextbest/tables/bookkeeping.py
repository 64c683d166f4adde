"""The columns of a table in wide form that are no alternatives: seeds, numbers of runs, and each row's summary."""

import warnings

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.tables.cells import words
from nextbest.tables.roles import is_record_name
from nextbest.tables.table import Table

_OF_SEEDS = {"seed", "seeds", "random", "rng", "state", "stream", "no", "nr", "number", "#", "id"}
_ALSO_OF_METHODS = {"exp", "no", "round", "index", "well"}
_SUMMARIES = {
    *("mean", "average", "avg", "median", "min", "minimum", "max", "maximum", "best", "worst", "total", "sum", "range"),
    *("sd", "std", "stdev", "stddev", "deviation", "se", "sem", "stderr", "var", "variance"),
}
_FEWEST_TO_COUNT = 5  # rows
_ROUNDING = 0.1  # of a summary's own standard deviation


def is_bookkeeping_name(name: str) -> bool:
    parts = words(name)
    if "0" in parts and "unnamed" not in parts:  # "run 0" stands beside "run 1"
        return False
    is_seed = set(parts) <= _OF_SEEDS and (parts in (["id"], ["random", "state"]) or bool({"seed", "seeds"} & {*parts}))
    return is_seed or is_record_name(name)


def counts_rows(cells: list[str]) -> bool:
    if len(cells) < _FEWEST_TO_COUNT or cells[0] not in ("0", "1"):
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def of_alternatives(table: Table, names: list[str], notes: list[str]) -> list[str]:
    """Those of the columns `names` that hold an alternative's results. The others are noted."""
    left_out = {name for name in names if _keeps_records(table, name)}
    # "mean" and "max" also name methods, so their numbers decide.
    suspects = [name for name in names if name not in left_out and _SUMMARIES.intersection(words(name))]
    plain = [name for name in names if name not in left_out and name not in suspects]
    if suspects and len(plain) > 1:
        summaries = _summaries(np.column_stack([table.numbers(name, allow_blank=True) for name in plain]))
        left_out |= {name for name in suspects if _is_among(table.numbers(name, allow_blank=True), summaries)}
    if not left_out or len(left_out) == len(names):
        return names
    listed = ", ".join(repr(name) for name in names if name in left_out)
    notes.append(f"Left out of {table.origin}, as bookkeeping: {listed}. If one is an alternative, rename it.")
    return [name for name in names if name not in left_out]


def _keeps_records(table: Table, name: str) -> bool:
    if not is_bookkeeping_name(name):
        return counts_rows(table.labels(name))
    return name.casefold() not in _ALSO_OF_METHODS or not any("." in cell or "," in cell for cell in table.labels(name))


def _summaries(results: Floats) -> Floats:
    """A row for each way to sum up the rows of `results`."""
    with warnings.catch_warnings(action="ignore"):  # a row may be blank
        ways = (np.nanmean, np.nanmedian, np.nansum, np.nanstd, np.nanvar, np.nanmin, np.nanmax)
        *others, low, high = (way(results, axis=1) for way in ways)
        sd = np.nanstd(results, axis=1, ddof=1)
        return np.array([*others, low, high, high - low, sd, sd**2, sd / np.sqrt(np.isfinite(results).sum(axis=1))])


def _is_among(column: Floats, summaries: Floats) -> bool:
    if not (known := np.isfinite(column) & np.isfinite(summaries).all(axis=0)).any():
        return False
    misses = np.abs(summaries - column)[:, known].mean(axis=1)
    return bool(misses.min() <= _ROUNDING * column[known].std() + 1e-9 * np.abs(column[known]).max())
