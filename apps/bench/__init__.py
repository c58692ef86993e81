"""Measures speed beside other emulators."""
