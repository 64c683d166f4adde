import numpy as np
import pytest

from nextbest import demo


def design(doctors, nurses, beds, analysers):
    return {"doctors": doctors, "nurses": nurses, "beds": beds, "analysers": analysers}


def costs(design, days=20):
    return np.array([demo.simulate(design, np.random.default_rng(day)) for day in range(days)])


def staffing(design):
    return sum(price * design[item] for item, price in demo.DAILY_COST.items())


def test_there_are_a_few_hundred_designs_with_their_own_ids():
    designs = demo.designs()
    assert len({row["id"] for row in designs}) == len(designs) == 360
    assert {"id": "D3-N4-B10-A2", **design(3, 4, 10, 2)} in designs


def test_with_room_for_everyone_only_staffing_costs():
    lavish = design(100, 100, 100, 100)
    assert costs(lavish, days=3) == pytest.approx(staffing(lavish))


def test_waiting_and_walking_out_are_charged_as_worked_by_hand():
    def patient(arrival, acuity):
        return demo.Patient(arrival, acuity, patience=30, triage=0, examination=60, lab=0, review=0, treatment=30)

    one_bed = design(1, 5, 1, 1)
    room = demo.EmergencyRoom(one_bed)
    room.clock.process(room.admit([patient(0, demo.MINOR), patient(10, demo.MINOR), patient(30, demo.URGENT)]))
    room.clock.run()
    # The bed is free at minute 90. The second patient leaves after half an hour; the third waits an hour.
    waiting = demo.WAITING_COST_PER_HOUR[demo.MINOR] / 2 + demo.WAITING_COST_PER_HOUR[demo.URGENT]
    assert room.cost == pytest.approx(staffing(one_bed) + waiting + demo.WALK_OUT_COST)


def test_a_seed_gives_one_day_and_near_designs_share_its_noise():
    assert np.array_equal(costs(design(3, 4, 10, 2)), costs(design(3, 4, 10, 2)))
    assert np.corrcoef(costs(design(3, 4, 10, 2)), costs(design(3, 5, 12, 2)))[0, 1] > 0.7


def test_the_middle_beats_both_extremes():
    designs = demo.designs()
    assert costs(design(3, 4, 10, 2)).mean() < min(costs(designs[0]).mean(), costs(designs[-1]).mean())
