"""Runs the user's own `lean`."""
