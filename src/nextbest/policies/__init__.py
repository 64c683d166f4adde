"""Rules for what to measure next, one to a file. `catalogue` names them."""
