"""Stepping through a game's code, and reading it."""
