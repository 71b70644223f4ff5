"""Ori source to a syntax tree."""
