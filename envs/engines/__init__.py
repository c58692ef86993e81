"""What a family of games adds to a pack."""
