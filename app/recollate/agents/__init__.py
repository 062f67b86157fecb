"""One module an agent: where its memory is, and its dialect."""
