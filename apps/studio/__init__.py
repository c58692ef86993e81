"""The studio: a window in which a pack is built beside its running game."""

import gbcore.media.display  # noqa: F401 (before the widget library, so that pygame does not greet)
