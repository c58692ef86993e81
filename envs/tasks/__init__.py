"""Tasks: where an episode starts, how it is judged, and what is measured along the way."""
