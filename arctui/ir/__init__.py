"""ARC IR: its structures, text format, control flow and ownership effects."""
