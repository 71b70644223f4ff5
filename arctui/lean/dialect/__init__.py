"""Lean's IR as text, in both of its syntaxes, and the rules that it is held to."""
