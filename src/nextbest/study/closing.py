"""What a study and a tuner do with their file when they are finished with."""

from abc import ABC, abstractmethod
from typing import Self

from nextbest.study.store import Store


class Closing(ABC):
    @property
    @abstractmethod
    def _store(self) -> Store | None: ...

    def close(self) -> None:
        """Let go of the file. Everything is already saved."""
        if self._store:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
