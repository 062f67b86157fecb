"""What time has passed by: deadlines, and states that were only meant for a while."""
