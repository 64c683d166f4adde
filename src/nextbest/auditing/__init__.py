"""Frazier and Powell's condition for convergence, as a test of any policy and as a repair."""

from nextbest.policies.catalogue import guard

__all__ = ["guard"]
