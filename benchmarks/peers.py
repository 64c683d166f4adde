"""The rivals of `select`: sim-tools' OCBA and KN, and lil'UCB."""

import contextlib
import heapq
import math

import numpy as np


class _Model:
    """What sim-tools calls a model. Notes the best sample mean at each checkpoint, and ends the run at the last."""

    # Its running variance is wrong for negative means, so it is given positive ones.
    SHIFT = 1000.0

    def __init__(self, sample, size, checkpoints=()):
        self.sample, self.checkpoints, self.choices = sample, list(checkpoints), []
        self.totals, self.counts, self.observations = [0.0] * size, [0] * size, 0

    def register_observer(self, observer):
        self.observer = observer

    def simulate(self, alternative):
        value = self.sample(alternative)
        self.totals[alternative] += value
        self.counts[alternative] += 1
        self.observations += 1
        self.observer.feedback(self, alternative, value + self.SHIFT)
        if self.checkpoints and self.observations == self.checkpoints[len(self.choices)]:
            self.choices.append(int(np.argmax(np.divide(self.totals, self.counts))))
            if len(self.choices) == len(self.checkpoints):
                raise StopIteration


def ocba(sample, size, checkpoints, stage):
    """Its choice at each number of observations. It never looks at its budget, so one run serves them all."""
    from sim_tools.ovs.fixed_budget import OCBA

    model = _Model(sample, size, checkpoints)
    with contextlib.suppress(StopIteration):
        OCBA(model, size, 5 * size + stage * checkpoints[-1], stage, n_0=5, obj="max").solve()
    return model.choices


def kn(sample, size, tolerance, confidence):
    """Its choice and its number of observations."""
    from sim_tools.ovs.indifference_zone import KN

    model = _Model(sample, size)
    choice = KN(model, size, delta=tolerance, alpha=1 - confidence, n_0=20, obj="max").solve()
    return int(np.ravel(choice)[0]), model.observations


def lil_ucb(sample, size, checkpoints, sd):
    """The heuristic form of Jamieson, Malloy, Nowak and Bubeck (2014): ε = 0, β = ½ and δ = 0.1 / 5.

    Returns two choices at each checkpoint: the most sampled, as published, and the best lower bound.
    """

    def width(count):
        return 1.5 * math.sqrt(2 * sd**2 * math.log(math.log(count + 2) / 0.02) / count)

    totals, counts = [sample(alternative) for alternative in range(size)], [1] * size
    heap = [(-total - width(1), alternative) for alternative, total in enumerate(totals)]
    heapq.heapify(heap)
    choices = []
    for start, end in zip([size, *checkpoints], checkpoints, strict=False):
        for _ in range(end - start):
            alternative = heap[0][1]
            totals[alternative] += sample(alternative)
            counts[alternative] = count = counts[alternative] + 1
            heapq.heapreplace(heap, (-totals[alternative] / count - width(count), alternative))
        lower = np.divide(totals, counts) - 1.5 / np.sqrt(counts)
        choices.append((int(np.argmax(counts)), int(lower.argmax())))
    return choices
