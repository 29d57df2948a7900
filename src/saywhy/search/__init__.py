"""Requests in words: read one as wishes, and find what reviewers say for and against each."""
