"""What to call a policy, which may be the user's own function."""

from typing import Any


def name_of(policy: Any) -> str:
    return policy if isinstance(policy, str) else getattr(policy, "__name__", type(policy).__name__)
