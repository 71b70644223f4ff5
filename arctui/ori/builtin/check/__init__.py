"""Type inference, which turns the syntax tree into a typed, monomorphic core tree."""
