"""From whatever the user names to a capture."""
