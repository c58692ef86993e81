"""Files, text, threads and argument checks. Nothing here knows of a console."""
