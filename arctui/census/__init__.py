"""Classify every program of a corpus, and measure what that does not prove."""
