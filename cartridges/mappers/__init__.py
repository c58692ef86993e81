"""Memory bank controllers, as compiled code. `kinds` alone can be imported without numba."""
