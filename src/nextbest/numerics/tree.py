"""A tournament tree: the largest of many changing keys, in logarithmic time per change."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import record

NOBODY = -1


@record
class Tree(NamedTuple):
    """Node 1 is the root, and node n has the children 2n and 2n + 1. A key of −∞ is absent. Ties go to the lowest."""

    key: Floats
    winner: Ints

    def top(self) -> int:
        best: int = self.winner[1]
        return best if self.key[best] > -math.inf else NOBODY

    def top_key(self) -> float:
        key: float = self.key[self.winner[1]]
        return key

    def assign(self, item: int, key: float) -> None:
        self.key[item] = key
        node = (item + len(self.key)) >> 1
        while node:
            before = self.winner[node]
            self.play(node)
            if self.winner[node] == before != item:
                break
            node >>= 1

    def play(self, node: int) -> None:
        left, right = self.winner[2 * node], self.winner[2 * node + 1]
        self.winner[node] = right if self.key[right] > self.key[left] else left

    def rebuild(self) -> None:
        """Call after writing to `key` directly."""
        for node in range(len(self.key) - 1, 0, -1):
            self.play(node)


def empty_tree(size: int) -> Tree:
    leaves = 1 << max(size - 1, 1).bit_length()
    winner = np.empty(2 * leaves, np.int64)
    nodes = 1
    while nodes <= leaves:
        winner[nodes : 2 * nodes] = np.arange(0, leaves, leaves // nodes)
        nodes *= 2
    return Tree(np.full(leaves, -np.inf), winner)
