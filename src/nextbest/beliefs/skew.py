"""Whether the outputs of all the alternatives together show a long tail on one side."""

import math

from nextbest.beliefs.history import History
from nextbest.beliefs.tally import Tally
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel

_SIGNIFICANT = 3.0
_SLIGHT = 0.2


@kernel
def clear_skew(history: History, raw: Tally, cubes: Floats) -> float:
    """The pooled sample skewness, or 0 unless it is beyond what normal outputs would give. `cubes` is working space."""
    for alternative in range(len(cubes)):
        cubes[alternative] = 0.0
    for entry in range(history.extent[0]):
        alternative = history.alternative[entry]
        if not history.stated[entry] and raw.squares[alternative]:
            sd = math.sqrt(raw.squares[alternative] / raw.observed[alternative])
            cubes[alternative] += ((history.value[entry] - raw.average[alternative]) / sd) ** 3
    weights = weighted = 0.0
    for alternative in range(len(cubes)):
        count = raw.observed[alternative]
        if count >= 4.0 and raw.squares[alternative]:
            weight = (count + 1.0) * (count + 3.0) / (6.0 * (count - 2.0))
            weights += weight
            weighted += weight * cubes[alternative] / count
    return weighted / weights if abs(weighted) > max(_SIGNIFICANT * math.sqrt(weights), _SLIGHT * weights) else 0.0
