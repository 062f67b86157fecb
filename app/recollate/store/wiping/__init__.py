"""Making deleted rows leave the bytes of the database."""
