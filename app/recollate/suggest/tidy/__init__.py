"""Tidy-up: related memories are gathered into topics, and a model drafts suggestions."""
