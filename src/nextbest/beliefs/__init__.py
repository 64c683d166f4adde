"""What is known about the alternatives' true values. Everything here is oriented so that larger is better."""
