"""The IR that every compiler is read into: instructions, types, control flow and ownership effects."""
