"""The seeds of trials."""

import numpy as np

_MASK = 2**31 - 1  # the largest seed that every simulator takes


def first_seed(study_seed: int | None) -> int:
    return int(np.random.SeedSequence(study_seed).generate_state(1)[0])


def scrambled(number: int) -> int:
    """One to one, so that streams never repeat, and neighbouring ones are unrelated."""
    word = number & _MASK
    word = (word ^ word >> 16) * 0x45D9F3B & _MASK
    word = (word ^ word >> 15) * 0x2C1B3C6D & _MASK
    return word ^ word >> 16
