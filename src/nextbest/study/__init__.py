"""Ask and tell, the log of trials, and results."""
