"""From bytes and pixels to facts about a game. Nothing here changes a console."""
