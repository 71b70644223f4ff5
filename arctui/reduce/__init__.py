"""Shrink a failing source or its IR while the same failure remains."""
