"""Which memories say the same, and which cannot both hold."""
