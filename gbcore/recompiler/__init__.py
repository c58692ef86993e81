"""Translates a game's hot code to this computer's own. It changes no result."""
