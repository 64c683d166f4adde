"""The user's statement of a problem, checked, and in a form that a study file can hold."""

import json
import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from nextbest.beliefs.bernoulli import BINARY
from nextbest.beliefs.exponential import DURATION
from nextbest.beliefs.poisson import COUNT
from nextbest.errors import InputError, nearest, shown
from nextbest.goals import Above, Decision, Route, Top
from nextbest.menu import Test
from nextbest.policies.catalogue import find_policy
from nextbest.prior import Prior
from nextbest.study import checks
from nextbest.study.alternatives import Listed, Rows, listed
from nextbest.study.kinds import KINDS, check_keywords, kind_of
from nextbest.study.menu import checked_tests
from nextbest.tables import Candidates, is_table, read_candidates
from nextbest.tables.sources import as_names
from nextbest.tables.tntp import is_tntp

OUTCOMES = {"real": None, "binary": BINARY, "count": COUNT, "duration": DURATION}
OWN_POLICY = "your own function"  # what a study file holds in its place
_COLUMN_LISTS = ("features", "ignore", "smiles")


@dataclass(frozen=True)
class Problem:
    """The keywords that `select` and `Study` share. docs/reference.md describes each."""

    minimize: bool = False
    goal: Top | Above | Route | Decision | None = None
    outcome: str = "real"
    noise_sd: Any = None
    prior: Prior | None = None
    fallback: float | None = None
    tolerance: float | None = None
    confidence: float | None = None
    observation_cost: float | None = None
    common_random_numbers: bool | None = None
    policy: str | Callable[..., Any] = "auto"
    seed: int | None = None
    id: str | None = None
    value: str | None = None
    features: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    smiles: Sequence[str] = ()
    tests: tuple[Test, ...] = ()
    sheet: str | int | None = None

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> "Problem":
        known = [field.name for field in fields(cls)]
        for name in keywords:
            if name not in known:
                raise InputError(f"There is no keyword {name!r}.{nearest(name, known)}")
        given = {name: value for name, value in keywords.items() if value is not None or name not in _COLUMN_LISTS}
        given |= {name: checks.column_names(name, given[name]) for name in _COLUMN_LISTS if name in given}
        problem = cls(**given)
        problem._check_values()
        problem = replace(problem, policy=problem.policy.lower()) if isinstance(problem.policy, str) else problem
        if kind := kind_of(problem.goal):
            check_keywords(problem, kind)
            problem = replace(kind.checked(problem), features=[])
        problem._check_combination()
        return replace(problem, smiles=as_names(problem.smiles), tests=checked_tests(problem))

    def _check_values(self) -> None:
        for name in ("minimize", "common_random_numbers"):
            if getattr(self, name) is not None:
                checks.flag(name, getattr(self, name))
        if not isinstance(self.outcome, str) or self.outcome not in OUTCOMES:
            raise InputError(f"outcome is {shown(self.outcome)}. Give one of {', '.join(map(repr, OUTCOMES))}.")
        for name, kind, wanted in (
            ("policy", str, "a policy's name, or a function"),
            ("id", str | None, "a column's name"),
            ("value", str | None, "a column's name"),
            ("sheet", str | Integral | None, "a sheet's name or number"),
        ):
            if not isinstance(given := getattr(self, name), kind) and not (name == "policy" and callable(given)):
                raise InputError(f"{name} is {shown(given)}. Give {wanted}.")
        if isinstance(self.goal, Top):
            checks.whole("Top's count", self.goal.count, least=1)
        elif isinstance(self.goal, Above):
            checks.number("Above's threshold", self.goal.threshold)
        elif self.goal is not None and type(self.goal) not in KINDS:
            raise InputError(
                f"goal is {shown(self.goal)}. Give a Top, Above, Route or Decision, or leave it out for the best."
            )
        if self.prior is not None and not isinstance(self.prior, Prior):
            raise InputError(f"prior is {shown(self.prior)}. Give Prior(mean, sd) or Prior(mean, covariance=...).")
        if self.prior is not None and (self.prior.sd is None) == (self.prior.covariance is None):
            learns_spread = self.prior.sd is None and isinstance(self.goal, Route)
            if not learns_spread:
                raise InputError("A Prior needs either an sd or a covariance, and not both.")
        if self.fallback is not None:
            checks.number("fallback", self.fallback)
        if self.tolerance is not None and not checks.is_zero(self.tolerance):
            checks.number("tolerance", self.tolerance, above=0)
        if self.confidence is not None:
            checks.number("confidence", self.confidence, above=0, below=1)
        if self.observation_cost is not None:
            checks.number("observation_cost", self.observation_cost, above=0)
        if self.seed is not None:
            checks.whole("seed", self.seed, least=0)

    def _check_combination(self) -> None:
        if self.confidence is not None and not self.tolerance:
            raise InputError(
                "confidence needs a tolerance above 0: the shortfall from the best that you can accept. "
                "Without one, two tied alternatives would be measured for ever."
            )
        if isinstance(self.goal, Above) and self.fallback is not None:
            raise InputError("Above(threshold) already says what choosing nothing is worth. Leave out the fallback.")
        if self.outcome == "binary" and not ((self.tolerance or 0) < 1 and not 1 < abs(self.floor) < math.inf):
            raise InputError("For binary outcomes a tolerance, threshold or fallback is a share: write 5% as 0.05.")
        if self.outcome != "real" and self.noise_sd is not None:
            raise InputError(f"The noise of a {self.outcome} outcome follows from its mean. Leave out noise_sd.")
        if self.outcome != "real" and self.prior is not None and self.prior.covariance is not None:
            raise InputError(f"A correlated prior needs outcome='real', not {shown(self.outcome)}.")
        if self.policy != OWN_POLICY and find_policy(self.policy).only_best and self.goal not in (None, Top(1)):
            raise InputError(
                f"Policy {self.policy!r} only finds the single best. For this goal use 'auto' or 'ocba-m'."
            )
        if str(self.policy).lower() == "kn" and (self.confidence is None or self.fallback is not None):
            raise InputError("Policy 'kn' needs a confidence and a tolerance, and takes no fallback. Or use 'auto'.")

    @property
    def sign(self) -> float:
        """Outcomes are multiplied by this on the way in and on the way out. In between, larger is better."""
        return -1.0 if self.minimize else 1.0

    @property
    def floor(self) -> float:
        """The oriented value of choosing nothing."""
        value = self.goal.threshold if isinstance(self.goal, Above) else self.fallback
        return -math.inf if value is None else self.sign * float(value)

    @property
    def shares_streams(self) -> bool:
        """By default, only where sharing helps: real outcomes compared with each other, not with a fixed number."""
        if self.common_random_numbers is not None:
            return bool(self.common_random_numbers)
        is_correlated = self.prior is not None and self.prior.covariance is not None
        is_compared = self.floor == -math.inf and type(self.goal) not in KINDS
        return self.outcome == "real" and is_compared and not (is_correlated or self.tests)

    @property
    def _has_normal_prior(self) -> bool:
        return self.prior is not None and self.prior.sd is not None

    def refusal(self, value: float) -> str | None:
        """Why a finite number cannot be a result, or None."""
        outcome = OUTCOMES[self.outcome]
        if outcome is not None and not outcome.allows(value):
            return f"{value:g} is not a {self.outcome} outcome, which is {outcome.allowed}"
        if value < 0 and isinstance(self.goal, Route) and self.noise_sd is None and not self._has_normal_prior:
            return (
                f"{value:g} is not a link's time, which cannot be negative. If the error of a timing can make it so, "
                "start the study with noise_sd (--noise-sd)"
            )
        return f"{value:g} is too large to work with" if abs(value) > checks.LARGEST_VALUE else None

    def seeded(self) -> "Problem":
        return replace(self, seed=secrets.randbelow(2**32) if self.seed is None else int(self.seed))

    def read(self, source: Any) -> tuple[Listed, Candidates | None]:
        """Return the alternatives, and for a table what else it held."""
        if kind := kind_of(self.goal):
            source = kind.as_source(source)
        if not isinstance(source, Candidates) and not is_table(source):
            for name in ("id", "value", "features", "ignore", "smiles", "sheet"):
                if getattr(self, name):
                    raise InputError(f"{name}= is for a table, but the alternatives are not one. Leave it out.")
            return listed(source), None
        read = source if isinstance(source, Candidates) else self.read_table(source)
        return Rows.of(read), read

    @property
    def reserved_columns(self) -> list[str]:
        columns = [self.noise_sd, *((self.prior.mean, self.prior.sd) if self.prior else ())]
        return [name for name in columns if isinstance(name, str)]

    def read_table(self, source: Any) -> Candidates:
        if is_tntp(source) and not isinstance(self.goal, Route):
            raise InputError(
                f"{source} is a road network. Say which trip to plan, with --route FROM TO or goal=Route(from, to)."
            )
        kind = kind_of(self.goal)
        reader = partial(
            read_candidates,
            kind.as_source(source) if kind else source,
            value=self.value,
            features=self.features,
            ignore=self.ignore,
            smiles=self.smiles,
            tests=self.tests,
            reserved=self.reserved_columns,
            sheet=self.sheet,
        )
        read = reader(id=self.id)
        if kind and read.id_column is None and (column := kind.id_column(self, read)):
            read = reader(id=column, ignore=[name for name in as_names(self.ignore) if read.table.find(name) != column])
        return kind.annotated(self, read) if kind else read

    def to_json(self) -> str:
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        stored |= {name: vars(stored[name]) for name in ("goal", "prior") if stored[name] is not None}
        stored["tests"] = list(map(vars, self.tests))
        stored["policy"] = self.policy if isinstance(self.policy, str) else OWN_POLICY
        return json.dumps(stored, default=lambda value: OWN_POLICY if callable(value) else np.asarray(value).tolist())

    @classmethod
    def from_json(cls, text: str) -> "Problem":
        stored = json.loads(text)
        if stored["goal"] is not None:
            goals = {fields(goal)[0].name: goal for goal in (Top, Above, *KINDS)}
            stored["goal"] = goals[next(iter(stored["goal"]))](**stored["goal"])
        if stored["prior"] is not None:
            stored["prior"] = Prior(**stored["prior"])
        return cls.of(stored | {"tests": [Test(**test) for test in stored.get("tests", ())]})
