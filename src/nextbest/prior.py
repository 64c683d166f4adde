"""What the user believes before measuring."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Prior:
    """A belief about the true values, in the outcome's units, used exactly as given.

    `mean` and `sd` each take a number, one number per alternative, or a column's name. An `sd` of 0 marks a value as
    known. Give a `covariance` matrix instead of `sd` for correlated alternatives.
    """

    mean: Any
    sd: Any = None
    covariance: Any = None
