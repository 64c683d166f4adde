"""Running measurements: functions and commands, here or on workers."""
