"""Align two versions of a function and name each change."""
