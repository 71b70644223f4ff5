"""What each screen knows and can do, with no terminal behind it."""
