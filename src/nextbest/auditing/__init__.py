"""Frazier and Powell's condition for convergence, as a test of any policy and as a repair."""

from nextbest.auditing.auditor import audit
from nextbest.auditing.result import Audit
from nextbest.policies.catalogue import guard

__all__ = ["Audit", "audit", "guard"]
