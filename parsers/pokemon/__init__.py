"""The formats of the Pokémon games. Addresses come from the pack, and names from the ROM."""
