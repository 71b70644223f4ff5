"""Ori's ARC IR: its text, types, phases, builtins and rules."""
