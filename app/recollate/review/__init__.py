"""Looking through what agents changed, and deciding on it."""
