"""Other libraries' interfaces to `stepping`. They have no rules of their own."""
