"""Writing a workspace, or one scope, to a zip."""
