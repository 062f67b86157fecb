"""A made-up workspace with history."""
