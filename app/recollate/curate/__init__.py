"""The write path, the actions that plan for it, and catching up with the disk."""
