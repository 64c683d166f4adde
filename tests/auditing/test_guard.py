"""The guard's floor, in both its forms."""

import math
import pickle

import numpy as np
import pytest

from nextbest import InputError, Prior, Study, guard


def greedy(belief, rng):
    return np.where(belief.available, belief.mean, -np.inf).argmax()


def choices(study, count, truth):
    order = []
    for _ in range(count):
        trial = study.ask()
        order.append(trial.alternative)
        study.tell(trial, truth[trial.alternative])
    return order


def test_a_name_and_a_function_get_the_same_floor_and_no_more():
    given = {"prior": Prior([3, 0, 1, 2], [1, 1, 1, 0]), "noise_sd": 1}
    order = choices(Study(4, policy=guard("greedy"), **given), 300, [3, 0, 1, 2])
    assert order == choices(Study(4, policy=guard(greedy), **given), 300, [3, 0, 1, 2])
    floor = int(math.sqrt(300 / 4) / 2)
    assert np.bincount(order, minlength=4).tolist() == [300 - 2 * floor, floor, floor, 0]  # the last is known


def test_a_policy_that_spreads_its_trials_is_left_alone():
    given = {"prior": Prior(0, 1), "noise_sd": 1, "seed": 1}
    plain, safe = (choices(Study(3, policy=name, **given), 120, [0, 0.1, 0.2]) for name in ("kg", "guarded-kg"))
    assert plain == safe


def test_a_stored_study_keeps_its_guard(tmp_path):
    given = {"prior": Prior([1, 0], 1), "noise_sd": 1, "policy": guard("Greedy")}
    study = Study(2, path=tmp_path / "s.db", **given)
    for _ in range(8):
        study.observe(0, 1.0)
    assert Study.open(tmp_path / "s.db").ask().alternative == 1


def test_guarding_twice_is_guarding_once():
    assert guard(guard("ie")) == "guarded-ie"
    assert guard(guard(len)) == guard(len) == pickle.loads(pickle.dumps(guard(len)))


@pytest.mark.parametrize(("policy", "said"), [("kn", "stops by itself"), ("gredy", "'greedy'"), (3, "no policy 3")])
def test_what_cannot_be_guarded_is_refused(policy, said):
    with pytest.raises(InputError, match=said):
        guard(policy)
