"""Rules that find faults in memory, one module a rule."""
