"""The schema of `game.toml`, and buttons with their timing."""
