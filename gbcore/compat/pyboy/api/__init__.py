"""PyBoy's module paths, for programs that import a class from where it keeps it."""
