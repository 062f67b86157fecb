"""Bytes and text: encodings, frontmatter, pointers, merging, atomic replace."""
