"""The core tree to ARC IR, with no reference counting yet."""
