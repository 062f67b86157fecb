"""Small objects made for the templates."""
