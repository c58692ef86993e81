"""Evaluates lowered expressions beside each console, and runs consoles until one holds."""
