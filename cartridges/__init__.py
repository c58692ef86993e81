"""What plugs into the console: ROM files, headers, mappers, saves, patches, the ROM library."""
