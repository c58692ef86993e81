"""The rules of play on many consoles at once. Every environment is a view of these."""
