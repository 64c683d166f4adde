"""Staff the demo's emergency room, among its ten-bed designs, to within $500 a day of the best."""

import nextbest
from nextbest.demo import designs, simulate

candidates = [design for design in designs() if design["beds"] == 10]
result = nextbest.select(simulate, candidates, minimize=True, confidence=0.95, tolerance=500, seed=1)
print(result)
