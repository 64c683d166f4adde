"""Find the quickest way across a town, with time to survey only 30 of its 224 streets."""

import numpy as np

import nextbest

rng = np.random.default_rng(3)
corners = [f"{avenue}{street}" for avenue in "ABCDEFGH" for street in range(1, 9)]
places = {name: (ord(name[0]), int(name[1])) for name in corners}
streets = [
    {"id": f"{start}-{end}", "from": start, "to": end, "minutes": round(rng.uniform(2, 4), 1)}
    for start in corners
    for end in corners
    if np.abs(np.subtract(places[start], places[end])).sum() == 1
]
# The map's times are too hopeful, and some streets are far worse than others. The study knows nothing of this.
true_minutes = {street["id"]: street["minutes"] * rng.lognormal(0.2, 0.5) for street in streets}

study = nextbest.Study(streets, goal=nextbest.Route("A1", "H8", nodes=places), seed=1)
by_the_map = study.result().best_id
for _day in range(6):
    for trial in study.ask(5):
        study.tell(trial, true_minutes[trial.alternative["id"]] * rng.lognormal(0, 0.15))

result = study.result()
print(result)
before, after = (sum(map(true_minutes.get, route)) for route in (by_the_map, result.best_id))
print(f"\nIn truth this route takes {after:.1f} minutes, and the map's takes {before:.1f}.")
