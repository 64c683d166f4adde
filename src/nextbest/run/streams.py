"""The random stream of a trial: `np.random.default_rng(seed)`, made at a fraction of the cost."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random import PCG64, Generator, SeedSequence
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import NDArray

_PCG64_WORDS = 4


def stream(seed: int) -> Generator:
    """Return a new generator that draws and spawns exactly as `np.random.default_rng(seed)` does."""
    return Generator(PCG64(_RememberedSequence(seed)))


@lru_cache(maxsize=2**15)
def _starting_words(seed: int) -> NDArray[Any]:
    words = SeedSequence(seed).generate_state(_PCG64_WORDS, np.uint64)
    words.flags.writeable = False
    return words


class _RememberedSequence(ISpawnableSeedSequence):
    """Stands in for `SeedSequence(seed)`, whose hashing is most of the cost of a generator."""

    def __init__(self, seed: int) -> None:
        self.entropy = seed

    @cached_property
    def _real(self) -> SeedSequence:
        return SeedSequence(self.entropy)

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        if n_words == _PCG64_WORDS and dtype is np.uint64:
            return _starting_words(self.entropy)
        return self._real.generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> list[Any]:
        return self._real.spawn(n_children)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self._real.__reduce__()
