"""Taking a memory's words out of everything that is stored."""
