"""Policies whose convergence is known, by proof or by counter-example, get the right verdict."""

import math

import numpy as np
import pytest

from nextbest import Above, Decision, Prior, Route, Top, audit, guard

CLEAR = "no violation found"
PAYOFFS = Decision([[1, 1, 0], [0, 1, 1], [2, 0, 0]], constants=[0, 0, 0.3])
LINKS = [("s", "t", 20), ("s", "a", 10), ("a", "t", 10)]
OUTCOMES = ["real", "binary", "count", "duration"]
FAILURES = [("greedy", "real"), ("ie", "real"), ("kg", "binary"), ("kg", "count"), ("kg", "duration")]


@pytest.mark.parametrize(("policy", "outcome"), FAILURES)
def test_known_failures_are_found_and_the_guard_cures_them(policy, outcome):
    found = audit(policy, outcome=outcome)
    assert (found.verdict, sorted(found.witness.stuck)) == ("trapped", [False, True])
    assert found.loss > 0
    assert audit(guard(policy), 3, outcome=outcome).verdict == CLEAR


def test_the_counter_example_of_the_slides():
    slides = {"prior": Prior([1, 1.01 + 1.96], [1, 0]), "noise_sd": 1}
    found = audit("ie", **slides)
    assert found.loss == pytest.approx(0.00919799, abs=5e-9)
    assert (found.witness.count, found.witness.stuck) == ([0, 0], [False, True])
    assert found.witness.trapped == found.witness.replays
    assert "0.00919799" in str(found)
    assert audit(guard("ie"), **slides).verdict == audit("equal", **slides).verdict == CLEAR


@pytest.mark.parametrize("policy", ["equal", "ocba-ll", "ll-s", "ll-1", "kg", "ei", "ocba", "thompson", "top-two"])
def test_convergent_policies_pass(policy):
    found = audit(policy, 3)
    assert found.verdict == CLEAR
    assert "evidence, not proof" in found.reason


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize(
    "goal",
    [{}, {"fallback": 0.6}, {"goal": Top(2)}, {"goal": Above(0.6), "minimize": True}, {"goal": PAYOFFS}],
    ids=["best", "fallback", "top", "below", "decision"],
)
def test_auto_passes_for_every_family_and_goal(outcome, goal):
    found = audit("auto", 3, outcome=outcome, **goal)
    assert (found.verdict, found.n_beliefs > 30) == (CLEAR, True)


@pytest.mark.parametrize(
    ("policy", "problem"),
    [
        ("auto", {"prior": Prior(0, covariance=[[1, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 1]]), "noise_sd": 1}),
        ("auto", {"goal": Route("s", "t"), "alternatives": LINKS}),
        (
            "auto",
            {"goal": Route("s", "t", undirected=True), "alternatives": LINKS, "prior": Prior(9, 5), "noise_sd": 1},
        ),
        ("auto", {"goal": Route("s", "t", longest=True), "alternatives": LINKS, "prior": Prior(9, 5), "noise_sd": 1}),
        (
            "auto",
            {"goal": Decision(lambda x: [x[0] * x[1], 0.2]), "alternatives": 2, "prior": Prior(0, 3), "noise_sd": 1},
        ),
        ("kg", {"goal": Route("home", "work"), "prior": Prior(10, 5)}),
    ],
)
def test_correlated_beliefs_routes_and_any_decision(policy, problem):
    found = audit(policy, **problem)
    assert (found.verdict, found.n_beliefs > 15) == (CLEAR, True)


def test_keeping_to_the_best_route_is_a_trap():
    def least_known_link_of_the_route(belief, rng):
        return np.where(belief.chosen, belief.count, np.inf).argmin()

    assert (
        audit(least_known_link_of_the_route, [("s", "t", 9), ("s", "t", 10)], goal=Route("s", "t")).verdict == "trapped"
    )


def ucb(belief, rng):
    return (belief.mean + np.sqrt(2 * math.log(belief.count.sum() + 1) / (belief.count + 1e-9))).argmax()


def iterated_logarithm(belief, rng):
    return (belief.mean + belief.sd * math.sqrt(math.log(math.log(belief.count.sum() + 3)))).argmax()


def explores_at_powers_of_two(belief, rng):
    return belief.count.argmin() if int(belief.count.sum()).bit_count() == 1 else belief.mean.argmax()


def explores_one_time_in(belief, rng, times):
    return rng.integers(len(belief.mean)) if rng.random() * times < 1 else belief.mean.argmax()


def ratio_ocba(belief, rng):
    best = belief.mean.argmax()
    weights = 1 / np.where(belief.chosen, np.inf, belief.mean[best] - belief.mean) ** 2
    weights[best] = np.linalg.norm(weights)
    return (weights / weights.sum() * belief.count.sum() - belief.count).argmax()


def half_greedy(belief, rng):
    return (belief.mean + 2 * belief.sd * (rng.random() < 0.5)).argmax()


@pytest.mark.parametrize(
    ("policy", "size", "verdict", "said"),
    [
        (ucb, 2, CLEAR, ""),
        (lambda belief, rng: rng.normal(belief.mean, belief.sd).argmax(), 2, CLEAR, "random"),
        (lambda belief, rng: explores_one_time_in(belief, rng, 30), 2, CLEAR, "random"),
        (lambda belief, rng: explores_one_time_in(belief, rng, belief.count.sum()), 2, "inconclusive", "low counts"),
        (iterated_logarithm, 2, "inconclusive", "shrinking"),
        (explores_at_powers_of_two, 2, "inconclusive", "most replays"),
        (ratio_ocba, 4, "inconclusive", "proportion"),
        (half_greedy, 2, "trapped", "never goes away"),
    ],
)
def test_slow_and_random_escapes_are_told_from_none(policy, size, verdict, said):
    found = audit(policy, size, prior=Prior(0, 10), noise_sd=1)
    assert found.verdict == verdict
    assert said in " ".join([found.reason, *found.notes])


@pytest.mark.parametrize(("first_stage", "verdict"), [(50, "trapped"), (800, "inconclusive")])
def test_a_long_first_stage_does_not_hide_a_trap(first_stage, verdict):
    def explore_then_commit(belief, rng):
        return belief.count.argmin() if belief.count.min() < first_stage else belief.mean.argmax()

    found = audit(explore_then_commit, 2)
    assert found.verdict == verdict
    assert verdict == "trapped" or "more results than a replay" in found.reason


def test_a_long_first_stage_does_not_hide_a_way_out():
    def explores_ever_less(belief, rng):
        is_early = belief.count.min() < 50
        return belief.count.argmin() if is_early else explores_one_time_in(belief, rng, belief.count.sum())

    assert "low counts" in audit(explores_ever_less, 2, prior=Prior(0, 10), noise_sd=1).reason
