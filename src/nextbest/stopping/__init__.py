"""Rules for when to stop, besides running out of budget or time."""
