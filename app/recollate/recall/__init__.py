"""What agents get through the tools and hooks, and what they may put in."""
