"""Starts the kind of search that a plan needs."""

from collections.abc import Sequence

from nextbest.features.model import FeatureModel
from nextbest.numerics.arrays import Flags
from nextbest.stopping.base import StoppingRule
from nextbest.study.plan import Plan
from nextbest.study.search import Search


def start_search(
    plan: Plan, rules: Sequence[StoppingRule] = (), eligible: Flags | None = None, barred: Flags | None = None
) -> Search:
    """The classical policies are published on sample statistics, so only their final choice uses the features."""
    if isinstance(plan.model, FeatureModel) and plan.policy.pooled:
        from nextbest.study.guided import GuidedSearch  # it needs SciPy, which is slow to import

        return GuidedSearch(plan, rules, eligible, barred)
    return Search(plan, rules, eligible, barred)
