"""What became of results that were told, for studies and tuners alike."""

from dataclasses import dataclass, field


@dataclass
class Told:
    """What became of a sheet."""

    new: list[str] = field(default_factory=list)  # trials' ids
    already_told: int = 0
    notes: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # the trials newly marked so


def is_same(first: float, second: float) -> bool:
    """A spreadsheet that saves a number again may keep only ten digits."""
    return first == second or any(second == float(f"{first:.{digits}g}") for digits in range(10, 17))
