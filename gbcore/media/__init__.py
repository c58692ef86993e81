"""Pictures, sound and movies: on the screen and in files."""
