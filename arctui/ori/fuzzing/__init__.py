"""Seeded Ori programs that are well typed, always end, and are aimed at ownership."""
