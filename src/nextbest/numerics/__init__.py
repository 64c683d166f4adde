"""Special functions, small data structures, and the bridge to Numba."""
