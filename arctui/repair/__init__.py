"""Find the fewest RC ops to add, remove or move so that the checker passes."""
