"""What an agent is shown: an observation, made of one part or of several by name."""
