"""The database: tables, migrations, history and search queries."""
