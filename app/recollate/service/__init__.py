"""Starting the console at login, through the system's service manager."""
