"""Starfall, the demo game: its source, its build, and the ROM built from it."""
