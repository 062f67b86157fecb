"""What a project's code once had and no longer has, and the notes that still name it."""
