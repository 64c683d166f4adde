"""Wang's model ("Bayes-optimal Fine-tuning under Imperfect Observations"), solved by dynamic programming.

The output is y = intercept + slope·x − curvature·x² + noise, and only the slope is unknown. Measure inputs in units of
√(noise sd / (2·curvature)) and outputs in units of half the noise sd. The peak is then believed to be N(m, 1/p), input
u adds u² to p, and no parameter is left. With n periods to go, the least expected regret is r(m, p) + W_n(m, p):

    W_1 = 0
    W_n(m, p) = min_u  (u − m)² − (c − m)²  +  E[ r(m', p') + W_{n−1}(m', p') ]
    p' = p + u²,    m' ~ N(m, 1/p − 1/p')

Here c is m clipped to the bounds, and r is the regret of playing c for one period, which is 1/p without bounds.
In this package `mean` is m, `precision` is p, W is the *later regret*, and `low` and `high` bound u.
"""
