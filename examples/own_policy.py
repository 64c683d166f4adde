"""Write a policy, find where it fails to converge, repair it, and use it."""

import nextbest


def optimist(belief, rng):
    """Measure whichever alternative could plausibly be the highest."""
    return (belief.mean + 2 * belief.sd).argmax()


safe = nextbest.guard(optimist)

if __name__ == "__main__":
    print(nextbest.audit(optimist), end="\n\n")
    print(nextbest.audit(safe), end="\n\n")
    print(nextbest.select(lambda x, rng: rng.normal(x, 3), 10, budget=200, policy=safe, seed=1))
