"""Correcting a wrong claim in every copy, as one change."""
