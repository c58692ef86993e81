"""What is kept of a console: snapshots, state files and battery saves."""
