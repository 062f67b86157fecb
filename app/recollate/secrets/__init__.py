"""Finding and masking text that looks secret."""
