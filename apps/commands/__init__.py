"""One file for each command. Each imports numba and pygame only when it runs."""
