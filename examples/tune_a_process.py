"""Tune an oven while it runs, then set a price. Every period's output counts, so exploring has a cost."""

import numpy as np

from nextbest.tuning import Tuner

rng = np.random.default_rng(1)


def good_parts(temperature):
    """The tuner knows nothing of this curve, which peaks at 212 degrees."""
    return 480 - 0.05 * (temperature - 212) ** 2


oven = Tuner(horizon=60, bounds=(150, 250), step=1, max_move=15, start=180, seed=1)
for _ in range(60):
    temperature = oven.ask()
    oven.tell(temperature, good_parts(temperature) + rng.normal(0, 6))

temperatures = [period.input for period in oven.history]
print("Temperatures:", *(f"{temperature:g}" for temperature in temperatures))
print(oven.result())
print(f"Parts gained over staying at 180: {sum(map(good_parts, temperatures)) - 60 * good_parts(180):.0f}\n")

# With a unit cost, the input is a price and the output is demand. The profit is greatest at 7.
shop = Tuner(horizon=52, bounds=(4, 10), step=0.05, unit_cost=3, seed=1)
for _ in range(26):
    price = shop.ask()
    shop.tell(price, rng.poisson(40 * (11 - price)))

print(shop.result())
print(f"Expected profit in the rest of the year: {shop.expected_output():.0f}")
