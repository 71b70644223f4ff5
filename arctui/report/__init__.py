"""Text, JSON and HTML over the same result objects."""
