"""The public test ROMs: which there are, how each is judged, and the scoreboard."""
