"""Textual screens and widgets. They show results and compute none."""
