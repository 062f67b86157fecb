"""The pages and their actions: parse, call, present."""
