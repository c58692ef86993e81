"""Other emulators' interfaces, on gbcore."""
