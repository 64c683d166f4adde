"""The tests of a problem, as beliefs and searches need them."""

from dataclasses import dataclass

from nextbest.numerics.arrays import Flags, Floats


@dataclass(frozen=True)
class Menu:
    """One row per test and one column per alternative. Test 0 is the main one, and never a proxy."""

    names: tuple[str, ...]
    cost: Floats
    noise: Floats  # variances; NaN where they are to be learnt
    proxy: Flags
    sign: Floats  # −1 for a proxy that is expected to point the other way
