"""A day in an emergency room: the simulation behind `nextbest demo`.

Frazier and Powell's example of simulation optimisation is choosing the design of an emergency room. The numbers here
are invented. A patient is triaged by a nurse, waits for a bed (the sickest first, and the others may give up), sees a
doctor, perhaps waits for the lab and sees a doctor again, and is treated by a nurse. Times are in minutes.
"""

from collections.abc import Generator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import simpy

Steps = Generator[simpy.Event, Any, None]

# Mean arrivals in each hour, from 6 in the morning, when the room is taken to be empty.
ARRIVALS = [0.5, 1, 1.5, 2, 2.5, 2.5, 2.5, 2, 2, 2, 2, 2, 2.5, 2, 1.5, 1.5, 1, 1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]
URGENT, STANDARD, MINOR = range(3)
SHARE_BY_ACUITY = (0.15, 0.45, 0.40)
DOCTOR_MINUTES = np.array([80.0, 50.0, 30.0])
NURSE_MINUTES = np.array([120.0, 70.0, 35.0])
LAB_CHANCE = np.array([0.9, 0.5, 0.15])

# Costs, in dollars.
DAILY_COST = {"doctors": 1800.0, "nurses": 800.0, "beds": 150.0, "analysers": 500.0}
WAITING_COST_PER_HOUR = (400.0, 120.0, 60.0)
WALK_OUT_COST = 1000.0


class Patient(NamedTuple):
    arrival: float
    acuity: int
    patience: float
    triage: float
    examination: float
    lab: float
    review: float
    treatment: float


def designs() -> list[dict[str, Any]]:
    """Return the staffing designs. "D3-N4-B10-A2" has 3 doctors, 4 nurses, 10 beds and 2 lab analysers."""
    levels = product(range(2, 6), range(3, 8), range(6, 18, 2), range(1, 4))
    return [
        {"id": "D{}-N{}-B{}-A{}".format(*counts), **dict(zip(DAILY_COST, counts, strict=True))} for counts in levels
    ]


def simulate(design: Mapping[str, Any], rng: np.random.Generator) -> float:
    """Return one day's cost in dollars: staff and equipment, patients' waiting, and patients who leave unseen."""
    room = EmergencyRoom(design)
    room.clock.process(room.admit(draw_patients(rng)))
    room.clock.run()
    return room.cost


def draw_patients(rng: np.random.Generator) -> list[Patient]:
    """Draw the whole day before it starts, so that one seed gives every design the same patients."""
    hours = np.repeat(np.arange(len(ARRIVALS)), rng.poisson(ARRIVALS))
    count = len(hours)
    acuity = rng.choice(len(SHARE_BY_ACUITY), count, p=SHARE_BY_ACUITY)

    def durations(mean: Any) -> Any:
        return mean * rng.gamma(3, 1 / 3, count)

    columns = {
        "arrival": np.sort(hours + rng.random(count)) * 60,
        "acuity": acuity,
        "patience": durations(120),
        "triage": durations(10),
        "examination": durations(DOCTOR_MINUTES[acuity]),
        "lab": durations(55) * (rng.random(count) < LAB_CHANCE[acuity]),
        "review": durations(15),
        "treatment": durations(NURSE_MINUTES[acuity]),
    }
    return list(map(Patient, *(columns[field].tolist() for field in Patient._fields)))


class EmergencyRoom:
    """The queues of one design, and the cost run up so far."""

    def __init__(self, design: Mapping[str, Any]) -> None:
        self.clock = simpy.Environment()
        self.doctors = simpy.PriorityResource(self.clock, design["doctors"])
        self.nurses = simpy.PriorityResource(self.clock, design["nurses"])
        self.beds = simpy.PriorityResource(self.clock, design["beds"])
        self.analysers = simpy.PriorityResource(self.clock, design["analysers"])
        self.cost: float = sum(price * design[item] for item, price in DAILY_COST.items())

    def admit(self, patients: list[Patient]) -> Steps:
        for patient in patients:
            yield self.clock.timeout(max(0, patient.arrival - self.clock.now))
            self.clock.process(self.visit(patient))

    def visit(self, patient: Patient) -> Steps:
        # Until triage nobody knows who is sickest, so it comes before all other nursing.
        yield from self.use(self.nurses, patient, patient.triage, URGENT)
        with self.beds.request(patient.acuity) as bed:
            if not bed.triggered:
                stays = patient.acuity == URGENT
                yield from self.wait(patient, bed if stays else bed | self.clock.timeout(patient.patience))
            if not bed.triggered:
                self.cost += WALK_OUT_COST
                return
            yield from self.use(self.doctors, patient, patient.examination, patient.acuity)
            if patient.lab:
                yield from self.use(self.analysers, patient, patient.lab, patient.acuity)
                yield from self.use(self.doctors, patient, patient.review, patient.acuity)
            yield from self.use(self.nurses, patient, patient.treatment, patient.acuity)

    def use(self, resource: simpy.PriorityResource, patient: Patient, minutes: float, priority: int) -> Steps:
        with resource.request(priority) as turn:
            if not turn.triggered:
                yield from self.wait(patient, turn)
            yield self.clock.timeout(minutes)

    def wait(self, patient: Patient, event: simpy.Event) -> Steps:
        since = self.clock.now
        yield event
        self.cost += (self.clock.now - since) / 60 * WAITING_COST_PER_HOUR[patient.acuity]
