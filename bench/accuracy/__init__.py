"""How often suggestions are right, on labelled samples that are not part of this project."""
