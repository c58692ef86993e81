"""Link's Awakening: its messages, rooms and menus."""
