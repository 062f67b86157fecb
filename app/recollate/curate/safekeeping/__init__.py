"""The life of a workspace's database: made, upgraded, backed up and recovered."""
