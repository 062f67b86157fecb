"""A web console for the memory files that coding agents write."""
