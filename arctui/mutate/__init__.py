"""Plant a named fault in IR, for demonstrations, tests and the census probe."""
