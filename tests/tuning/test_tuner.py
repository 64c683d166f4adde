"""The promises that hold whichever model is in use."""

import dataclasses
import json
import math

import numpy as np
import pytest

from nextbest.errors import InputError
from nextbest.prior import Prior
from nextbest.tuning import Period, Tuner

WANG = {"curvature": 0.5, "intercept": 0, "noise_sd": 1, "slope": Prior(0, 2)}
KINDS = {
    "exact": WANG,
    "exact, restricted": {**WANG, "bounds": (-3, 0.2), "step": 0.1, "max_move": 0.5, "start": -2},
    "general": {"bounds": (-6, 6)},
    "drift": {"bounds": (-6, 6), "drift": True, "earlier": [(8, -20.0), (0, 0.1)], "minimize": True},
    "named": {"bounds": {"price": (1, 6), "display": (0, 1)}, "step": {"price": 0.05}, "unit_cost": 0.5},
    "listed": {"bounds": [(0, 1), (-2, 2)], "max_move": [0.3, None], "start": (0, 0)},
}


def response(point):
    x = np.array(list(point.values()) if isinstance(point, dict) else point)
    return float(np.sum(2 * x - x * x / 2) + np.sin(40 * x).sum())


def advance(tuner, periods):
    inputs = []
    for _ in range(periods):
        inputs.append(tuner.ask())
        tuner.tell(inputs[-1], response(inputs[-1]))
    return inputs


@pytest.fixture(params=KINDS)
def make(request):
    return lambda horizon=20, seed=1: Tuner(horizon, seed=seed, **KINDS[request.param])


def test_a_tuner_rebuilt_from_json_goes_on_exactly(make):
    tuner = make(seed=None)
    advance(tuner, 5)
    tuner.retract(2)
    tuner.ask()
    settings, rows = json.loads(json.dumps([tuner.settings, [dataclasses.asdict(row) for row in tuner.history]]))
    rebuilt = Tuner.restore(settings, [Period(**row) for row in rows])
    assert (rebuilt.settings, rebuilt.history, rebuilt.result()) == (tuner.settings, tuner.history, tuner.result())
    assert advance(rebuilt, 4) == advance(tuner, 4)


def test_mistakes_leave_no_trace(make):
    clean, messy = make(), make()
    for point in advance(clean, 5):
        assert messy.ask() == point
        messy.correct(messy.tell(point, 1e9), response(point))
        messy.retract(messy.observe(point, -1e9))
        messy.cancel(messy.ask())
        messy.result()
    assert messy.result() == clean.result()
    assert advance(messy, 3) == advance(clean, 3)


def test_the_order_in_which_results_arrive_changes_nothing(make):
    tuners = make(), make()
    for tuner, order in zip(tuners, (1, -1), strict=True):
        advance(tuner, 3)
        for point in [tuner.ask() for _ in range(3)][::order]:
            tuner.tell(point, response(point))
    assert tuners[0].history == tuners[1].history
    assert tuners[0].ask() == tuners[1].ask()


def test_results_are_json_before_and_after_data(make):
    tuner = make()
    for count in (0, 1, 6):
        advance(tuner, count)
        result = tuner.result()
        assert json.loads(json.dumps(dataclasses.asdict(result), allow_nan=False))["notes"] == list(result.notes)
    curve = tuner.curve()
    assert result.periods_left == 13
    assert (curve.low <= curve.mean).all()
    assert (curve.mean <= curve.high).all()


@pytest.mark.parametrize("kind", ["exact", "general", "named"])
def test_past_the_horizon_it_plays_the_best_known_input(kind):
    tuner = Tuner(5, seed=1, **KINDS[kind])
    advance(tuner, 7)
    assert tuner.expected_output() == 0
    assert tuner.result().best == pytest.approx(tuner.ask())


@pytest.mark.parametrize("seed", range(12))
def test_suggestions_keep_to_the_bounds_the_step_and_the_largest_move(seed):
    rng = np.random.default_rng(seed)
    low, high = (-3, 0.2) if seed % 2 else np.sort(rng.normal(size=2)) * 10.0 ** rng.integers(-6, 6)
    step = (high - low) / rng.uniform(2, 40)
    move, last = step * rng.uniform(1, 5), rng.uniform(low, high)
    tuner = Tuner(15, (low, high), step=step, max_move=move, start=last, seed=seed, **(WANG if seed % 2 else {}))
    for _ in range(18):
        x = tuner.ask()
        assert low <= x <= high
        assert abs(x - last) <= move * (1 + 1e-8)
        assert (x - low) / step == pytest.approx(round((x - low) / step), abs=1e-6)
        last = x if rng.random() < 0.7 else rng.uniform(low, high)
        tuner.tell(last, rng.standard_cauchy())


@pytest.mark.parametrize("options", [{}, {"max_move": 0.1}])
def test_the_bounds_prevail_over_a_start_outside_them(options):
    assert Tuner(5, (0, 1), start=7, **options).ask() == 1


def test_steps_come_without_rounding_error():
    assert Tuner(5, (0, 1), step=0.1, start=0.31).ask() == 0.3


def test_tell_answers_the_nearest_pending_period_and_observe_answers_none():
    tuner = Tuner(10, (0, 10), seed=1)
    first, second = tuner.ask(), tuner.ask()
    assert tuner.observe(second, 1.0) == 3
    assert tuner.tell(second + 0.01, 2.0) == 2
    assert tuner.pending == [first]
    tuner.correct(tuner.history[1], 2.5, input=11)
    assert tuner.history[1] == Period(2, 11, 2.5)
    assert (tuner.result().n_observations, tuner.result().n_pending, tuner.result().periods_left) == (2, 1, 7)


def test_the_expected_output_is_unknown_until_there_is_a_result():
    tuner = Tuner(10, (0, 10))
    assert math.isnan(tuner.expected_output())
    assert tuner.result().expected_output is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 0}, "horizon is 0"),
        ({"horizon": 2.5}, "whole number"),
        ({"bounds": None}, "bounds is missing"),
        ({"bounds": None, **WANG, "slope": None}, "slope=Prior"),
        ({"bounds": None, **WANG, "horizon": 10_001}, "at most 10,000"),
        ({"bounds": 5}, "bounds is 5"),
        ({"bounds": (3, 1)}, "lowest input first"),
        ({"bounds": (0, math.inf)}, "finite"),
        ({"bounds": {"a": (0, 1), "b": (0, 1, 2)}}, r"bounds\['b'\]"),
        ({"bounds": [(0, 1)] * 9}, "9 inputs"),
        ({"bounds": [(0, 1)] * 2, "curvature": 1}, "one input"),
        ({"bounds": {"heat": (0, 1)}, "step": {"haet": 0.1}}, "Did you mean 'heat'"),
        ({"curvature": -1}, "curvature is -1"),
        ({"noise_sd": 0}, "noise_sd is 0"),
        ({"slope": Prior(0, -1)}, "sd of 0 or more"),
        ({"slope": Prior("a", 1)}, "mean of slope"),
        ({"step": 2}, "smaller step"),
        ({"step": 0.2, "max_move": 0.1}, "never move"),
        ({"earlier": [(0, 1), (0, math.nan)]}, r"output of earlier\[1\]"),
        ({"earlier": [1, 2]}, r"earlier\[0\]"),
        ({"drift": 0.1}, "True or False"),
        ({"unit_cost": 1}, "Raise the bounds"),
        ({"unit_cost": 0, "minimize": True}, "Leave out minimize"),
        ({"policy": "exact"}, "known curvature"),
        ({"policy": "look"}, "Did you mean 'lookahead'"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Tuner(**{"horizon": 10, "bounds": (0, 1), **options})


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda tuner: tuner.tell((0, 0), math.nan), "output is nan"),
        (lambda tuner: tuner.tell((0, 0), "3"), "output is '3'"),
        (lambda tuner: tuner.tell(0.5, 1), "each of a, b"),
        (lambda tuner: tuner.tell({"a": 1}, 1), "each of a, b"),
        (lambda tuner: tuner.correct(7, 1), "no period 7"),
        (lambda tuner: tuner.correct(1, math.inf, input=(0, 0)), "output is inf"),
        (lambda tuner: tuner.retract(2), "no output yet"),
        (lambda tuner: tuner.curve("c"), "along is 'c'"),
        (lambda tuner: tuner.value_function(), "Only the exact policy"),
        (lambda tuner: Tuner(5, (0, 1)).cancel(0.5), "Nothing is pending"),
        (lambda tuner: Tuner(5, **WANG).value_function(6), "up to the horizon"),
    ],
)
def test_bad_calls_are_named_and_change_nothing(action, message):
    history = [Period(1, {"a": 0.5, "b": 0.5}, 1.0), Period(2, {"a": 0.2, "b": 0.5}, None)]
    tuner = Tuner.restore({"horizon": 10, "bounds": {"a": (0, 1), "b": (0, 1)}}, history)
    with pytest.raises(InputError, match=message):
        action(tuner)
    assert tuner.history == history
