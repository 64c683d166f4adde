"""What to call a policy, which may be the user's own function."""

from functools import partial
from typing import Any


def name_of(policy: Any) -> str:
    if isinstance(policy, partial):  # as in a sweep over a parameter
        given = [*map(str, policy.args), *(f"{name}={value}" for name, value in policy.keywords.items())]
        return f"{name_of(policy.func)}({', '.join(given):.40})"
    return policy if isinstance(policy, str) else getattr(policy, "__name__", type(policy).__name__)
