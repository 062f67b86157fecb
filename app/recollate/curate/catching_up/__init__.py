"""Finding the sources, and recording what happened in them outside Recollate."""
