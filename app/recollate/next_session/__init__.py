"""What the next session of an agent will see, masked for showing."""
