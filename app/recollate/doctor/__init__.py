"""Checking an install without changing it, and saying how to mend each fault."""
