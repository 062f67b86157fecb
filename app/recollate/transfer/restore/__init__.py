"""Making an empty workspace what a full export says."""
