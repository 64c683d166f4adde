"""The policies that the tuner is compared with. Each takes a problem, a horizon and a seed."""

import numpy as np
from tuning_problems import quadratic_terms

from nextbest.tuning import Tuner


def tuner(problem, periods, seed):
    return Tuner(periods, problem.bounds, unit_cost=problem.unit_cost, seed=seed)


class Regression:
    """Bayesian regression on a quadratic (on a line, for demand), with Thompson sampling or mean + 1 sd.

    The prior is flat, so it opens with three levels of each input, at the quartiles, and then the centre again.
    """

    def __init__(self, problem, periods, seed, thompson=True):
        self.problem, self.thompson, self.rng = problem, thompson, np.random.default_rng(seed)
        self.low, self.high = np.array(problem.bounds, dtype=float).T
        centre = (self.low + self.high) / 2
        self.opening = [*(centre + problem.grid(3)) / 2, centre]
        self.grid = problem.grid(201 if len(centre) == 1 else 41)
        self.payoffs = self.terms(self.grid) * np.reshape(problem.margin(self.grid), (-1, 1))
        self.points, self.outputs = [], []

    def terms(self, points):
        terms = quadratic_terms(2 * (points - self.low) / (self.high - self.low) - 1)
        return terms if self.problem.unit_cost is None else terms[:, :2]

    def ask(self):
        if len(self.points) < len(self.opening):
            return self.opening[len(self.points)]
        terms = self.terms(np.array(self.points))
        inverse = np.linalg.inv(terms.T @ terms)
        weights = inverse @ terms.T @ self.outputs
        variance = np.sum((self.outputs - terms @ weights) ** 2) / (len(terms) - len(weights))
        root = np.linalg.cholesky(inverse) * variance**0.5
        if self.thompson:
            return self.grid[np.argmax(self.payoffs @ (weights + root @ self.rng.normal(size=len(weights))))]
        return self.grid[np.argmax(self.payoffs @ weights + np.linalg.norm(self.payoffs @ root, axis=1))]

    def tell(self, point, output):
        self.points.append(point)
        self.outputs.append(output)


class Optuna:
    """One of Optuna's samplers with its defaults, told the payoff."""

    def __init__(self, problem, periods, seed, sampler):
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.problem = problem
        self.study = optuna.create_study(direction="maximize", sampler=getattr(optuna.samplers, sampler)(seed=seed))

    def ask(self):
        self.trial = self.study.ask()
        return [self.trial.suggest_float(f"x{axis}", *ends) for axis, ends in enumerate(self.problem.bounds)]

    def tell(self, point, output):
        self.study.tell(self.trial, float(self.problem.margin(np.array(point)) * output))


POLICIES = {
    "tuner": tuner,
    "thompson": Regression,
    "mean+sd": lambda *arguments: Regression(*arguments, thompson=False),
    "optuna-tpe": lambda *arguments: Optuna(*arguments, "TPESampler"),
    "optuna-gp": lambda *arguments: Optuna(*arguments, "GPSampler"),
}
