"""The picture processor."""
