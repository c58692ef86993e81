"""The sound processor."""
