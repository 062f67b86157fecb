"""How a text says that something written earlier no longer holds."""
