"""What one result teaches about other alternatives: through their features, and through other tests of them."""
