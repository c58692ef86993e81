"""Game packs: a folder with a `game.toml` that says how to read a game and what to do in it."""
