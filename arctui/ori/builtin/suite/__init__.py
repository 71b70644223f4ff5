"""Running the tests in a file."""
