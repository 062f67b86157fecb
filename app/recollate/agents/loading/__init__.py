"""What each agent CLI loads at the start of a session. `conformance/` checks it against them."""
