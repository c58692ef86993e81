"""The console as compiled code: one chip a file, all working on one `Machine` record."""
