"""State files that other emulators write. See docs/formats.md."""
