"""A model whose alternatives inform each other, through their features or through further tests."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.beliefs.menu import Menu
from nextbest.features.sites import Sites
from nextbest.features.space import Space
from nextbest.numerics.arrays import Flags, Floats, Ints

Made = TypeVar("Made")


@dataclass(frozen=True)
class FeatureModel:
    """Its own beliefs know nothing of the features. A `GuidedSearch` brings them in."""

    sites: Sites
    space: Space
    menu: Menu | None
    latest: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # by name: what it was made from, and the thing

    def recalled(self, name: str, key: object, make: Callable[[], Made]) -> Made:
        """Made once for a result, its outlook and a batch. The last is let go first, as two may not fit in memory."""
        if name not in self.latest or self.latest[name][0] != key:
            self.latest.pop(name, None)
            self.latest[name] = key, make()
        return cast(Made, self.latest[name][1])

    @property
    def size(self) -> int:
        return self.space.size

    @property
    def exact(self) -> Flags:
        return self.sites.model.exact

    @property
    def learns_prior(self) -> bool:
        return True

    @property
    def learns_noise(self) -> bool:
        return self.sites.model.learns_noise

    @property
    def learns_sharing(self) -> bool:
        return self.sites.model.learns_sharing

    @cached_property
    def sources(self) -> Ints:
        """Of each test: 0 for the real outcome, and a number of its own for each proxy."""
        proxy = np.zeros(1, np.bool_) if self.menu is None else self.menu.proxy
        return np.where(proxy, np.cumsum(proxy), 0)

    @cached_property
    def cost(self) -> Floats:
        """One row per test."""
        return np.ones((1, self.size)) if self.menu is None else self.menu.cost

    @cached_property
    def mean_cost(self) -> Floats:
        return np.asarray(self.cost.mean(axis=1))

    @cached_property
    def is_exact(self) -> bool:
        """Then only measured alternatives can be chosen."""
        return bool(self.exact.all())

    def belief(self, pooled: bool = True) -> Belief:
        return self.sites.model.belief(pooled)

    def posterior(self, belief: Any) -> Posterior:
        return self.sites.model.posterior(belief)

    def covariance(self, belief: Any) -> Floats:
        return self.sites.model.covariance(belief)
