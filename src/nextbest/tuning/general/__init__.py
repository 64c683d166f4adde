"""The model for a response of which little is known, and a policy that looks ahead on it.

The response is linear in features (`basis`), with a prior on their weights (`prior`) whose size, roughness and noise
are averaged over (`posterior`). `peaks` maximises many responses at once, and `lookahead` chooses the input.
"""
