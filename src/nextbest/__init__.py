"""What to measure next, which option to pick, and when to stop."""
